// Introspects the server at argv[2], validates its schema, and prints the ids of all coins, read two at a time.
import { assertValidSchema, buildClientSchema, getIntrospectionQuery, parse, validate } from "graphql";
import { GraphQLClient } from "graphql-request";

const client = new GraphQLClient(process.argv[2], { headers: { authorization: `Bearer ${process.env.TOKEN}` } });
const everything = { specifiedByUrl: true, directiveIsRepeatable: true, schemaDescription: true, inputValueDeprecation: true, oneOf: true };
assertValidSchema(buildClientSchema(await client.request(getIntrospectionQuery(everything))));
const schema = buildClientSchema(await client.request(getIntrospectionQuery()));
assertValidSchema(schema);

const query = parse(`query Coins($after: String) {
  coins(first: 2, after: $after, orderBy: { amount: DESC }) { nodes { _contract_id } pageInfo { hasNextPage endCursor } }
}`);
const [problem] = validate(schema, query);
if (problem) throw problem;

for (let info = { hasNextPage: true }; info.hasNextPage; ) {
  const { coins } = await client.request(query, { after: info.endCursor });
  console.log(coins.nodes.map((coin) => coin._contract_id).join(" "));
  info = coins.pageInfo;
}
