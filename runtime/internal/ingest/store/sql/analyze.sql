-- Gives the planner sizes and ranges straight after a load. At the default target,
-- sorting the sampled payloads can take as long as the load did.
SET LOCAL default_statistics_target = 5;
ANALYZE __transactions, __events, __contracts, __exercises, __contract_tpe, __exercise_tpe, __packages
