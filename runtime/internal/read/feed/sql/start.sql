-- How a feed stood at the first start of the server after a given one.
SELECT point, corrected, rewound, restored FROM cindex_internal.starts WHERE feed = $1 AND number > $2 ORDER BY number LIMIT 1
