// What happens in the demo's shop while the user looks around.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Client } from '@baton/shared'
import { orThrow } from './or-throw.js'
import { shopTasks } from './shop.js'

const POLL_MS = 200

/** Each request has an idempotency key, so a demo that is restarted on its folder repeats nothing. */
export const playShopStory = async ({ call }: Client, repo: string): Promise<void> => {
  const begin = async (name: keyof typeof shopTasks): Promise<string> => {
    const body = { description: shopTasks[name], repo, agentName: 'shopkeeper' }
    const { id } = orThrow(await call('createTask', { body, idempotencyKey: `demo ${name}` }))
    orThrow(await call('startTask', { params: { id }, idempotencyKey: `demo start ${name}` }))
    return id
  }
  const atRest = async (id: string): Promise<void> => {
    while (orThrow(await call('getTask', { params: { id } })).busy)
      await sleep(POLL_MS, null, { ref: false })
  }

  orThrow(await call('trustRepo', { body: { path: repo, trusted: true } }))
  const ids = [await begin('rename'), await begin('receipt')]
  for (const id of ids) await atRest(id)
  for (const id of ids)
    orThrow(await call('landTask', { params: { id }, idempotencyKey: `demo land ${id}` }))
  for (const id of ids) await atRest(id)

  const id = await begin('discount')
  await atRest(id)
  orThrow(await call('bisectTask', { params: { id }, idempotencyKey: 'demo bisect' }))
  const entrants = [{ agentName: 'shopkeeper' }, { agentName: 'apprentice' }]
  orThrow(
    await call('createReplay', { body: { taskIds: ids, entrants }, idempotencyKey: 'demo replay' }),
  )
}
