// What the rows that use workers share.
import assert from 'node:assert/strict'

/** An agent that runs `line`, and then writes a file. */
export const shellAgent = (line) => ({
  provider: 'command',
  command: ['bash', '-c', `${line}; echo done > done.txt`],
})

export const check = async (server, ids) => {
  for (const id of ids) {
    assert.deepEqual(
      (await server.task(id)).agentChain.map(({ outcome, turns }) => [outcome, turns.length]),
      [['finished', 1]],
    )
    assert.equal((await server.ok('GET', `/tasks/${id}/diff`)).files[0].path, 'done.txt')
  }
}

export const withWorkers = async ({ addWorker }, count, places, use) => {
  const workers = await Promise.all(
    Array.from({ length: count }, (_, at) => addWorker(`w${at}`, ['--max-agents', String(places)])),
  )
  return use(workers).finally(() => Promise.all(workers.map(({ run }) => run.stop())))
}

export const createAll = async (server, count) =>
  (await Promise.all(Array.from({ length: count }, () => server.create()))).map(({ id }) => id)
