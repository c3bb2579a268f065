// The user's own commands and skills. Gemini offers them only in its terminal, so Baton reads their files.
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { jsonOrNull, match, nullable, struct, type CommandInfo } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { glob } from 'tinyglobby'
import { parse } from 'yaml'
import type { Query } from '../../../turn/queries.js'
import type { Turn } from '../../../turn/turn.js'
import { isInsideWorktree } from '../../../turn/worktree-paths.js'
import { geminiHome } from './chat-files.js'

export interface OwnCommand extends CommandInfo {
  /** What the model is told when the user runs it. */
  readonly prompt: (argument: string) => string
}

/** A key whose value is a string in any of TOML's four kinds of quotes. */
const TOML_STRING =
  /^[ \t]*(\w+)[ \t]*=[ \t]*(?:"""\n?((?:\\[^]|[^\\])*?)"""(?!")|'''\n?([^]*?)'''(?!')|"((?:\\.|[^\\"\n])*)"|'([^'\n]*)')/gm

const unescaped = (text: string): string =>
  text.replace(/\\(?:[ \t]*\n\s*|u[\da-fA-F]{4}|.)/g, (escape) =>
    escape.includes('\n') ? '' : (match(t.string, jsonOrNull(`"${escape}"`)) ?? escape),
  )

const tomlStrings = (text: string): ReadonlyMap<string | undefined, string> =>
  new Map(
    [...text.matchAll(TOML_STRING)].map(([, key, long, longLiteral, short, shortLiteral]) => [
      key,
      longLiteral ?? shortLiteral ?? unescaped(long ?? short ?? ''),
    ]),
  )

/** The terminal would fill these in itself. Left to the model, each goes through Baton's permissions. */
const FILL_IN =
  'Above, !{command} stands for the output of that command, and @{path} for the content of that path. Get those first, with your tools.'

const commandIn = (path: string, text: string): OwnCommand | null => {
  const fields = tomlStrings(text)
  const template = fields.get('prompt')
  if (!template) return null
  const name = path.replace(/\.toml$/, '').replaceAll('/', ':')
  const prompt = (argument: string): string => {
    const typed = argument && !template.includes('{{args}}') && `/${name} ${argument}`
    const filled = template.replaceAll('{{args}}', () => argument)
    return [filled, /[!@]\{/.test(template) && FILL_IN, typed].filter(Boolean).join('\n\n')
  }
  return { name, description: fields.get('description') ?? '', prompt }
}

const Skill = struct({ name: t.string, description: nullable(t.string) })

const skillIn = (_: string, text: string): OwnCommand | null => {
  const frontMatter = /^---\n([^]*?)\n---/.exec(text)?.[1] ?? ''
  const read = (): unknown => parse(frontMatter, { logLevel: 'silent' })
  const skill = match(Skill, E.toUnion(E.tryCatch(read, () => null)))
  if (!skill) return null
  const order = `Activate the skill "${skill.name}" with your activate_skill tool, and follow it.`
  const prompt = (argument: string): string => `${order}\n\n${argument}`.trim()
  return { name: skill.name, description: skill.description ?? '', prompt }
}

const KINDS = [
  { folder: '.gemini/skills', pattern: '*/SKILL.md', read: skillIn },
  { folder: '.agents/skills', pattern: '*/SKILL.md', read: skillIn },
  { folder: '.gemini/commands', pattern: '**/*.toml', read: commandIn },
]

/** Where two have one name, the project's replaces the user's. */
export const findOwnCommands = async (
  place: Pick<Query, 'env' | 'cwd'> & Partial<Pick<Turn, 'sandbox'>>,
): Promise<readonly OwnCommand[]> => {
  const found = new Map<string, OwnCommand>()
  for (const root of [geminiHome(place.env), place.cwd])
    for (const { folder, pattern, read } of KINDS)
      for (const path of (await glob(pattern, { cwd: join(root, folder) })).sort()) {
        const file = join(root, folder, path)
        if (place.sandbox && root === place.cwd && !isInsideWorktree(root, file)) continue
        const text = await readFile(file, 'utf8').catch(() => '')
        const command = read(path, text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n'))
        if (command) found.set(command.name, command)
      }
  return [...found.values()]
}
