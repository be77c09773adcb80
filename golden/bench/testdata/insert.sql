-- Stores the rows of a query in the form that cindex's table has. Each audience is looked up once.
WITH given ({names}) AS MATERIALIZED (
{query}
), audiences AS MATERIALIZED (
  SELECT *, cindex_internal.audience_id({generation}, _readers, _observers) AS _audience FROM (SELECT DISTINCT _readers, _observers FROM given) AS a
)
INSERT INTO {into}
SELECT {values} FROM given JOIN audiences USING (_readers, _observers)
