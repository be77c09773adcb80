-- The store's source, its checkpoint, and whether anything has been written.
SELECT coalesce(s.source, ''), s.checkpoint, coalesce(s.rewound, false),
       s.source IS NOT NULL OR EXISTS (SELECT FROM __transactions)
FROM (SELECT) always
LEFT JOIN __cindex_source s ON true
