// Codex's slash commands belong to its terminal. Baton offers the ones that the protocol has a
// method for, and the skills.
import { list, struct, withDefault, type CommandInfo } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import type { Connection, Reply } from './json-rpc.js'

const BUILT_IN: readonly CommandInfo[] = [
  { name: 'compact', description: 'Summarise the conversation, to free up context' },
  { name: 'plan', description: 'Plan the work first, and ask before starting on it' },
  { name: 'review', description: 'Review the uncommitted changes, or what you describe' },
]

export const isBuiltIn = (name: string | undefined): boolean =>
  BUILT_IN.some((command) => command.name === name)

const Skill = struct({
  name: t.string,
  description: withDefault(t.string, ''),
  path: t.string,
  enabled: t.boolean,
})
export type Skill = t.TypeOf<typeof Skill>
const Skills = struct({ data: list(struct({ skills: list(Skill) })) })

export const listSkills = async (rpc: Connection, cwd: string): Reply<readonly Skill[]> => {
  const listed = await rpc.request('skills/list', { cwds: [cwd] }, Skills)
  if (E.isLeft(listed)) return listed
  return E.right(listed.right.data.flatMap((it) => it.skills).filter((skill) => skill.enabled))
}

/** Where names clash, the first one runs, so only that is listed. */
export const listCommands = async (rpc: Connection, cwd: string): Reply<readonly CommandInfo[]> => {
  const skills = await listSkills(rpc, cwd)
  if (E.isLeft(skills)) return skills
  const all = [...BUILT_IN, ...skills.right.map(({ name, description }) => ({ name, description }))]
  return E.right(all.filter((it) => all.find(({ name }) => name === it.name) === it))
}
