# The builtins that take an expression or are simplest in jq, as jaq runs them.
# gojq supplies only control flow here: any other jaq_ name is a Go function,
# because gojq's own builtins and operators do not know our values.

def jaq_empty: empty;
def jaq_not: if . then false else true end;
def jaq_select(f): if f then . else empty end;
def jaq_values: if jaq_is_null then empty else . end;
def jaq_error(f): f | jaq_error;

def jaq_first(f): label $done | f | ., break $done;
# A value is boxed, so that null can stand for an empty stream.
def jaq_last(f): reduce f as $item (null; [$item]) | if . then .[] else empty end;
def jaq_limit(n; f):
  n as $count
  | if $count | jaq_is_positive then
      ($count | jaq_decrement) as $_
      | label $done
      | foreach f as $item ($count; jaq_decrement; $item, if jaq_is_positive then empty else break $done end)
    else empty end;
def jaq_one_of(f): jaq_first((f | jaq_values), jaq_no_value);

def jaq_any(items; f): jaq_first((items | if f then true else empty end), false);
def jaq_all(items; f): jaq_first((items | if f then empty else false end), true);
def jaq_any(f): jaq_any(jaq_iterate; f);
def jaq_all(f): jaq_all(jaq_iterate; f);
def jaq_any: jaq_any(.);
def jaq_all: jaq_all(.);

def jaq_map(f): [jaq_iterate | f] | jaq_array;
def jaq_with_entries(f): jaq_to_entries | jaq_map(f) | jaq_from_entries;
def jaq_map_values(f):
  if jaq_is_object then
    [jaq_to_entries | jaq_iterate | jaq_entry_key as $key | jaq_first(jaq_entry_value | f) | $key, .] | jaq_object
  else jaq_map(f) end;
def jaq_flatten(n):
  n as $depth
  | if $depth | jaq_is_positive then
      jaq_map(if jaq_is_array then jaq_flatten($depth | jaq_decrement) else [.] | jaq_array end) | jaq_add
    else . end;

def jaq_children: if jaq_is_array or jaq_is_object then jaq_iterate else empty end;
def jaq_recurse: ., (jaq_children | jaq_recurse);
def jaq_paths(f):
  def below($path):
    if jaq_is_array or jaq_is_object then
      jaq_to_entries | jaq_iterate
      | jaq_plus([jaq_entry_key] | jaq_array; $path) as $here
      | jaq_entry_value
      | (jaq_select(f) | $here), below($here)
    else empty end;
  below([] | jaq_array);
def jaq_paths: jaq_paths(true);

# The key of an item is all the outputs of f. Anything but an array is left for
# the ordering to refuse.
def jaq_keys_by(f): if jaq_is_array then jaq_map([f] | jaq_array) else . end;
def jaq_sort_by(f): jaq_sort_with(jaq_keys_by(f));
def jaq_unique_by(f): jaq_unique_with(jaq_keys_by(f));
def jaq_min_by(f): jaq_min_with(jaq_keys_by(f));
def jaq_max_by(f): jaq_max_with(jaq_keys_by(f));
def jaq__sort_by(f): jaq_sort_with(jaq_keys_by(f) | jaq_comparable);
def jaq__unique_by(f): jaq_unique_with(jaq_keys_by(f) | jaq_comparable);
def jaq__min_by(f): jaq_min_with(jaq_keys_by(f) | jaq_comparable);
def jaq__max_by(f): jaq_max_with(jaq_keys_by(f) | jaq_comparable);
def jaq_sort: jaq_sort_with(.);
def jaq_unique: jaq_unique_with(.);
def jaq_min: jaq_min_with(.);
def jaq_max: jaq_max_with(.);
def jaq_keys: jaq_keys_unsorted | jaq_sort;

# gojq makes the last argument of a Go function the outermost loop.
def jaq__order(a; b): jaq_order(b; a);
def jaq__match(a; b): jaq_match(b; a);
def jaq__lists(list; party): jaq_lists(party; list);
def jaq_range(from; to; by): jaq_count(by; to; from);
def jaq_range(from; to): jaq_count(jaq_one; to; from);
def jaq_range(to): jaq_count(jaq_one; to; jaq_zero);

def jaq_round: jaq_whole;
def jaq_round(places): jaq_round_to(places);

def jaq_tonumber:
  if jaq_is_number then .
  else jaq_fromjson | if jaq_is_number then . else jaq_error("cannot parse as number") end
  end;
