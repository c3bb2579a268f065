// The user's rules, and how often each was used. They are kept in the store, where no agent can write.
import { randomUUID } from 'node:crypto'
import type { TaskState, UsedRule } from '@baton/domain'
import { keyedQueue } from '@baton/process'
import type { Rule } from '@baton/shared'
import { jsonOrNull, match, ruleFields, struct } from '@baton/shared/internal'
import type { Store } from '@baton/store'
import type * as t from 'io-ts'

const StoredRule = struct(ruleFields)
type StoredRule = t.TypeOf<typeof StoredRule>

const readAll = async ({ keyValues }: Store): Promise<readonly StoredRule[]> =>
  (await keyValues.list('rule')).flatMap(({ value }) => match(StoredRule, jsonOrNull(value)) ?? [])

/** Those of the task, and those of its repository. */
export const rulesFor = async (
  store: Store,
  task: Pick<TaskState, 'id' | 'repo'>,
): Promise<readonly StoredRule[]> =>
  (await readAll(store)).filter(({ repo, taskId }) =>
    taskId ? taskId === task.id : repo === task.repo,
  )

/** Newest first. */
export const listRules = async (store: Store): Promise<readonly Rule[]> => {
  const uses = new Map<string, number>()
  for (const { key, value } of await store.keyValues.list('rule-uses')) {
    const [id = ''] = key.split(' ')
    uses.set(id, (uses.get(id) ?? 0) + Number(value))
  }
  return (await readAll(store))
    .map((rule) => ({ ...rule, uses: uses.get(rule.id) ?? 0 }))
    .sort((a, b) => b.createdAt.localeCompare(a.createdAt))
}

const additions = keyedQueue()

/** Gives the rule that is there already, if one is. A task's rule is deleted with the task. */
export const addRule = (
  store: Store,
  wanted: Pick<Rule, 'rule' | 'repo' | 'taskId'>,
): Promise<Rule> =>
  additions(wanted.repo, async () => {
    const known = (await listRules(store)).find(
      ({ rule, repo, taskId }) =>
        rule === wanted.rule && repo === wanted.repo && taskId === wanted.taskId,
    )
    if (known) return known
    const added = { id: randomUUID(), ...wanted, createdAt: new Date().toISOString() }
    await store.keyValues.put('rule', added.id, JSON.stringify(added), added.taskId)
    return { ...added, uses: 0 }
  })

/** False if there is no such rule. */
export const removeRule = async ({ keyValues }: Store, id: string): Promise<boolean> => {
  if ((await keyValues.get('rule', id)) === null) return false
  await keyValues.remove('rule', id)
  for (const { key } of await keyValues.list('rule-uses'))
    if (key.startsWith(`${id} `)) await keyValues.remove('rule-uses', key)
  return true
}

/** Copies a task's own counts, so doing it twice counts nothing twice. */
export const saveUses = async (
  store: Store,
  task: TaskState,
  rules: readonly UsedRule[],
): Promise<void> => {
  for (const { id } of rules)
    await store.keyValues.put('rule-uses', `${id} ${task.id}`, String(task.ruleUses[id] ?? 0))
}
