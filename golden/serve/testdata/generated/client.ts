// Calls a server through the types that openapi-typescript made. Each @ts-expect-error is a mistake that must not compile.
import createClient from 'openapi-fetch';
import type { components, paths } from './api.js';

declare const process: { argv: string[] };
const client = createClient<paths>({ baseUrl: process.argv[2] });

const page = await client.POST('/query/fees', { body: { filter: { amount: { $gt: '1' }, legs: { $exists: false } }, sort: ['-amount'] } });
console.log(page.data?.documents.map((fee) => `${fee.contract_id}=${fee._contract_id}:${fee.serial}`).join(' '));

const totals = await client.POST('/query/fees/totals', { body: { group_by: ['payer'], values: { n: 'count()' }, as_of: '2026-11-30T23:00:00Z' } });
console.log(JSON.stringify(totals.data?.documents));

const events = await client.GET('/v1/events', { params: { query: { index: ['fees'] } } });
console.log(events.data?.events[1].document?.amount);

for (const answer of [
  await client.GET('/query/owed', { params: { query: { q: '{}' } } }), await client.GET('/v1/health'), await client.GET('/v1/indexes'),
  await client.GET('/v1/indexes/{name}/sql', { params: { path: { name: 'fees' } } }), await client.GET('/v1/rejects'), await client.GET('/v1/audit'),
  await client.GET('/v1/subscriptions'), await client.GET('/v1/deliveries'), await client.GET('/v1/metrics', { parseAs: 'text' }),
  await client.POST('/graphql', { body: { query: '{ __typename }' } }), await client.GET('/graphql', { params: { query: { query: '{ __typename }' } } }),
  await client.POST('/v1/events/replay', { body: { subscription: 'all', from_offset: 0, to_offset: 50 } }),
]) {
  if (!answer.response.ok) console.log(answer.response.url, answer.error);
}
console.log((await client.POST('/v1/deliveries/{id}/retry', { params: { path: { id: 1 } } })).error?.code);
const stream = await client.GET('/v1/events/stream', { params: { query: { index: ['fees'] } }, parseAs: 'stream' });
console.log(stream.response.headers.get('Content-Type')?.split(';')[0]);
await stream.response.body?.cancel();

export const mistakes = () => [
  // @ts-expect-error
  page.data?.documents[0].amont,
  // @ts-expect-error
  { amont: { $gt: '1' } } satisfies components['schemas']['FeesFilter'],
  // @ts-expect-error
  client.POST('/query/fees', { body: { sort: ['amont'] } }),
  // @ts-expect-error
  client.POST('/query/owed/totals', { body: { group_by: ['memo'] } }),
];
