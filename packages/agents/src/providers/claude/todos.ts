// Claude Code changes its to-do list one item at a time. Baton shows the whole list after each change.
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Environment } from '@baton/process'
import { jsonOrNull, list, match, nullable, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import { plainFilesIn } from '../../turn/worktree-paths.js'
import { configFolder } from './transcript.js'

export const TODO_TOOLS: readonly string[] = ['TaskCreate', 'TaskUpdate', 'TaskList', 'TodoWrite']

/** By the program's id for each item. */
export type Todos = ReadonlyMap<string, { readonly title: string; readonly state: string }>

const Item = struct({ id: t.string, subject: t.string, status: nullable(t.string) })
const Created = struct({ task: Item })
const Listed = struct({ tasks: list(Item) })
const Updated = struct({ success: t.literal(true), taskId: t.string })
const Change = struct({ subject: nullable(t.string), status: nullable(t.string) })
const Written = struct({ newTodos: list(struct({ content: t.string, status: t.string })) })

const todosOf = (items: readonly t.TypeOf<typeof Item>[]): Todos =>
  new Map(
    items.map(({ id, subject, status }) => [id, { title: subject, state: status ?? 'pending' }]),
  )

/** The list after a call of one of the `TODO_TOOLS`. Null if `output` does not say that it worked. */
export const todosAfter = (todos: Todos, input: unknown, output: unknown): Todos | null => {
  const created = match(Created, output)?.task
  if (created) return new Map([...todos, ...todosOf([created])])
  const whole =
    match(Listed, output)?.tasks ??
    match(Written, output)?.newTodos.map((it, index) => ({
      ...it,
      id: `${index}`,
      subject: it.content,
    }))
  if (whole) return todosOf(whole)

  const [id, change] = [match(Updated, output)?.taskId, match(Change, input)]
  const item = id === undefined ? null : todos.get(id)
  if (id === undefined || !item || !change) return null
  if (change.status === 'deleted') return new Map([...todos].filter(([other]) => other !== id))
  const changed = { title: change.subject ?? item.title, state: change.status ?? item.state }
  return new Map(todos).set(id, changed)
}

/** The list that earlier turns of this conversation left. The program keeps a file for each item. */
export const savedTodos = async (env: Environment, session: string): Promise<Todos> => {
  const folder = join(configFolder(env), 'tasks', session)
  const names = await plainFilesIn(folder)
  const texts = await Promise.all(
    names.map((name) => readFile(join(folder, name), 'utf8').catch(() => '')),
  )
  const items = texts.flatMap((text) => match(Item, jsonOrNull(text)) ?? [])
  return todosOf(items.sort((a, b) => Number(a.id) - Number(b.id)))
}
