// Receives cindex webhooks, and prints each event once.
//
//   npm ci && WEBHOOK_SECRET=whsec_… npm start -- 127.0.0.1:9000
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { Webhook } from "standardwebhooks";

const maxBodyBytes = 16 << 20;

// Decimals are strings. JSON.parse rounds a number above 2^53, so use a lossless parser if your integers get there.
interface LedgerEvent {
  id: string;
  kind: string;
  index: string;
  feed?: string;
  offset: number;
  node_id: number;
  contract_id: string | null;
  document: unknown;
}

const secret = process.env.WEBHOOK_SECRET;
const [, host, port] = /^(.+):(\d+)$/.exec(process.argv[2] ?? "") ?? [];
if (!secret || !port) {
  console.error("usage: WEBHOOK_SECRET=whsec_… npm start -- HOST:PORT");
  process.exit(2);
}
const webhook = new Webhook(secret);

// Keep these in your database, and store an event's id in the same transaction as its effects.
const seen = new Set<string>();
const applied = new Map<string, LedgerEvent>();

function apply(event: LedgerEvent): void {
  // An index that is renamed keeps its feed.
  event.index = event.feed ?? event.index;
  if (seen.has(event.id)) {
    console.error(`ignored a repeat of ${event.id}`);
  } else if (event.kind === "rewound") {
    // The ledger was reset: what came after this offset did not happen. Its replacement has new ids.
    const undone = [...applied.values()].filter((old) => old.index === event.index && old.offset > event.offset);
    for (const old of undone) applied.delete(old.id);
    console.log(`rewound ${event.offset}: undid ${undone.length}`);
  } else if (event.kind === "retracted") {
    // The row has left the index. An exercise is known by its position, and any other row by its contract.
    const undone = [...applied.values()].filter(
      (old) =>
        old.index === event.index &&
        old.contract_id === event.contract_id &&
        (old.kind !== "exercised" || (old.offset === event.offset && old.node_id === event.node_id)),
    );
    for (const old of undone) applied.delete(old.id);
    console.log(`retracted ${event.contract_id}: undid ${undone.length}`);
  } else {
    applied.set(event.id, event);
    console.log(`${event.kind} ${event.offset} ${event.contract_id} ${JSON.stringify(event.document)}`);
  }
  seen.add(event.id);
}

// Returns the status of the answer.
async function receive(request: IncomingMessage): Promise<number> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request) {
    if ((size += chunk.length) > maxBodyBytes) return 400;
    chunks.push(chunk);
  }
  let event: LedgerEvent;
  try {
    // Verify the bytes as they came. This also refuses a timestamp more than five minutes off.
    event = webhook.verify(Buffer.concat(chunks), request.headers as Record<string, string>) as LedgerEvent;
  } catch {
    return 401;
  }
  if (!event?.id) return 400;
  // Answer only once the event is stored: cindex does not send it again after a 2xx.
  apply(event);
  return 204;
}

const server = createServer(async (request, response) => {
  response.writeHead(await receive(request).catch(() => 500)).end();
});
server.listen(Number(port), host, () => console.error(`listening on http://${host}:${(server.address() as AddressInfo).port}`));
