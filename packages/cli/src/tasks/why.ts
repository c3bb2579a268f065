// `baton why` and `baton notes`.
import { existsSync } from 'node:fs'
import { basename, dirname, isAbsolute } from 'node:path'
import { expandPath, isGitUrl } from '@baton/git'
import type { Why } from '@baton/shared'
import { clip, plural, type Blame, type LineOrigin } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { printResult, sanitize } from '../core/terminal.js'
import { shortId } from './describe.js'
import { indent } from './entry-text.js'
import { request } from './request.js'
import { withSession, type SessionOptions } from './session.js'

const LABEL_CHARS = 32

/** Asking trusts nothing. A server that is reached by its address may be on another machine. */
const folderToAsk = ({ repo, url }: SessionOptions): string | undefined =>
  url || (repo && isGitUrl(repo)) ? repo : expandPath(repo ?? '.')

const describeWhy = (found: Why): string => {
  const {
    text,
    detail,
    commit,
    taskId,
    title,
    origin,
    userWords,
    callers,
    agentName,
    handoffIndex,
    input,
    followUp,
  } = found
  const quoted = (heading: string, said: string | null): readonly string[] =>
    said === null ? [] : ['', heading, indent(said, '  ')]
  const prompts = [...callers, ...(input === null ? [] : [{ agentName, handoffIndex, input }])]
  return [
    text.trim(),
    '',
    detail,
    ...(taskId && origin !== 'missing' ? [`Task ${shortId(taskId)}: ${title}`] : []),
    ...(commit ? [`Commit ${commit}`] : []),
    ...quoted('You said:', userWords),
    ...prompts.flatMap((it) =>
      it.input === userWords
        ? []
        : quoted(`${it.agentName} was told, in handoff ${it.handoffIndex}:`, it.input),
    ),
    ...quoted('And then, in the turn that wrote it:', followUp),
  ].join('\n')
}

const labelOf = ({ origin, taskId, handoffIndex, agentName, commit }: LineOrigin): string =>
  taskId === null
    ? (commit?.slice(0, 8) ?? 'not committed')
    : `${shortId(taskId)} ${agentName ? `#${handoffIndex} ${agentName}` : origin === 'missing' ? 'no record' : 'by hand'}`

const describeBlame = ({ lines, origins }: Blame): string => {
  const labels = origins.map((it) => clip(labelOf(it), LABEL_CHARS))
  const [width, digits] = [
    Math.max(0, ...labels.map((it) => it.length)),
    String(lines.length).length,
  ]
  return lines
    .map(
      ({ text, origin }, at) =>
        `${labels[origin]?.padEnd(width)} ${String(at + 1).padStart(digits)}  ${text}`,
    )
    .join('\n')
}

/** An absolute path names its own repository, wherever the command is run. */
const fileToAsk = (path: string, options: SessionOptions): { path: string; repo?: string } =>
  isAbsolute(path) && !options.repo && !options.url && existsSync(dirname(path))
    ? { path: basename(path), repo: dirname(path) }
    : { path, repo: folderToAsk(options) }

export const why = (
  place: string,
  options: SessionOptions & { readonly rev?: string },
): Promise<number> =>
  withSession(options, (session) => {
    // Compilers and editors add a column.
    const [, path = place, line] = /^(.+?):(\d+)(?::\d+)?:?$/s.exec(place) ?? []
    const query = { ...fileToAsk(path, options), rev: options.rev }
    return line === undefined
      ? pipe(
          request(session, 'blame', { query }),
          TE.map((it) => printResult(options, it, sanitize(describeBlame(it)))),
        )
      : pipe(
          request(session, 'why', { query: { ...query, line: Number(line) } }),
          TE.map((it) => printResult(options, it, sanitize(describeWhy(it)))),
        )
  })

export const notes = (rev: string, options: SessionOptions): Promise<number> =>
  withSession(options, (session) =>
    pipe(
      request(session, 'writeNotes', { body: { repo: folderToAsk(options), rev } }),
      TE.map((result) => {
        const lines = [
          ...result.skipped.map(({ commit, reason }) => `Skipped ${commit.slice(0, 8)}. ${reason}`),
          `Wrote ${plural(result.written.length, 'note')}. To share them: git push origin refs/notes/ai`,
        ]
        return printResult(options, result, lines.join('\n'))
      }),
    ),
  )
