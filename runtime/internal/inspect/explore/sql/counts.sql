-- The creates of each template and interface, and the exercises of each choice.
SELECT template_fqn, count FROM summary_creates(oldest_offset(), latest_offset()) WHERE latest_offset() IS NOT NULL
UNION ALL
SELECT choice_fqn, count FROM summary_exercises(oldest_offset(), latest_offset()) WHERE latest_offset() IS NOT NULL
