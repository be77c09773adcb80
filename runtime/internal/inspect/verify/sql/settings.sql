-- Opens source $1, and fixes how its values are spelt.
SELECT cindex_internal.open_source($1),
  set_config('TimeZone', 'UTC', true),
  set_config('bytea_output', 'hex', true),
  set_config('extra_float_digits', '1', true),
  set_config('cursor_tuple_fraction', '1', true)
