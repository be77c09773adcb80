-- What the open source holds. -1 stands for none.
SELECT coalesce(oldest_offset(), -1), coalesce(latest_offset(), -1),
  coalesce(cindex_internal.lost_through(), -1), cindex_internal.marks_pruning(), cindex_internal.has_stays()
