-- Where the writer continues: after the last stored transaction, published or not.
SELECT coalesce(last.ix, 0), coalesce(last."offset", 0), last.effective_at,
       (SELECT coalesce(max(pk), 0) FROM __events),
       coalesce((SELECT pruned_offset FROM __pruning_metadata), 0),
       coalesce((SELECT instance_id FROM __watermark), ''), coalesce(last.transaction_id, ''), (SELECT dialect FROM __cindex_store)
FROM (SELECT) always
LEFT JOIN (SELECT * FROM __transactions ORDER BY ix DESC LIMIT 1) last ON true
