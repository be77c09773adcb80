-- Removes all history. Names, keys and grants stay.
TRUNCATE __watermark, __transactions, __events, __contracts, __exercises, __tmp_archived_contracts;
UPDATE __pruning_metadata SET pruned_offset = NULL;
