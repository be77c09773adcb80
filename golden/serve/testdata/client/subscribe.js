// Subscribes at argv[2] with the graphql-ws client, and prints what each operation gives.
// It prints "ready" when the test should commit.
import { createClient } from "graphql-ws";
import WebSocket from "ws";

const connect = (token, webSocketImpl = WebSocket) =>
  createClient({ url: process.argv[2], webSocketImpl, retryAttempts: 0, connectionParams: token && { authorization: `Bearer ${token}` } });
const withHeaders = (headers) =>
  class extends WebSocket {
    constructor(url, protocols) {
      super(url, protocols, { headers });
    }
  };

async function take(results, count) {
  const taken = [];
  for await (const { data, errors } of results) {
    if (errors) throw errors;
    if (taken.push(Object.values(data)[0]) === count) break;
  }
  return taken;
}
const failure = (client, query) =>
  take(client.iterate({ query }), 1).then(JSON.stringify, (error) => error[0]?.extensions.code ?? error.code ?? error.message);
const print = (label, value) => console.log(label, JSON.stringify(value, (key, v) => (key === "cursor" ? undefined : v)));

const alice = connect(process.env.TOKEN);
const expiry = failure(connect(process.env.BRIEF_TOKEN), "subscription { coins { id } }");
const typed = "subscription ($after: String) { coins(after: $after) { kind offset cursor document { _contract_id amount choices { nodes { choice } } } } }";
const coins = take(alice.iterate({ query: typed }), 2);
const contracts = take(alice.iterate({ query: `subscription { contractEvents(templateId: "app:Main:Coin", kinds: archived) { kind contractId } }` }), 1);
const party = take(alice.iterate({ query: `subscription { partyEvents(party: "dave") { kind contractId } }` }), 2);
await take(alice.iterate({ query: "{ __typename }" }), 1);
console.log("ready");

const [first, second] = await coins;
print("coins", [first, second]);
print("contracts", await contracts);
print("party", await party);
const byHeader = connect(undefined, withHeaders({ authorization: `Bearer ${process.env.TOKEN}` }));
print("resumed", await take(byHeader.iterate({ query: typed, variables: { after: first.cursor } }), 1));
print("cursor", await failure(alice, `subscription { coins(after: "nonsense") { id } }`));
print("cost", await failure(alice, "subscription { coins { document { choices(first: 1000) { nodes { coin(first: 1000) { nodes { owner } } } } } } }"));
print("token", await failure(connect("nonsense"), "{ __typename }"));
print("origin", await failure(connect(process.env.TOKEN, withHeaders({ origin: "https://other.example" })), "{ __typename }"));
print("expiry", await expiry);
const many = Array.from({ length: 21 }, () => failure(alice, "subscription { coins { id } }"));
print("many", await Promise.race(many));
process.exit();
