-- Notes how far a webhook has come in a feed.
UPDATE cindex_internal.holds AS h SET through = $3, corrected = $4 FROM cindex_internal.feeds AS f
WHERE h.subscription = $1 AND h.index_name = f.index_name AND f.name = $2 AND (h.through, h.corrected) <> ($3, $4)
