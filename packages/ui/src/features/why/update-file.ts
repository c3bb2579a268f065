// Any file, with the origin of each of its lines.
import type { Routes } from '@baton/shared'
import type { Blame, QueryOf } from '@baton/shared/internal'
import {
  call,
  filePath,
  finishAction,
  fromResult,
  fromSegment,
  isReply,
  loading,
  startAction,
  successOf,
  updateWith,
} from '../../core/index.js'
import type {
  Handlers,
  HasAction,
  MsgOf,
  Remote,
  ReplyTo,
  RuntimeMsg,
  Update,
} from '../../core/index.js'
import { ask, withAnswer, type LineWhy } from './line-why.js'

type FileQuery = QueryOf<Routes['blame']>

export interface Model extends HasAction {
  /** A repository, or `task:ID`. */
  readonly sourceDraft: string
  readonly pathDraft: string
  readonly file: { readonly query: FileQuery; readonly blame: Remote<Blame> } | null
  readonly why: LineWhy
  readonly notes: ReplyTo<'writeNotes'> | null
}

export const init: Model = {
  action: null,
  sourceDraft: '',
  pathDraft: '',
  file: null,
  why: null,
  notes: null,
}

export const taskIn = (source: string): string | undefined => /^task:(.+)/.exec(source)?.[1]

export const lineId = (line: number): string => `line-${line}`

/** `place` is a path, or as the command takes it `PATH:LINE`. */
const open = (model: Model, source: string, place: string): Update<Model> => {
  const [, path = place, line] = /^(.+):([1-9]\d{0,8})$/.exec(place) ?? []
  const taskId = taskIn(source)
  const query = taskId ? { taskId, path } : { repo: source, path }
  const file = { query, blame: loading }
  const [why, asking] = line ? ask(null, { ...query, line: Number(line) }) : [null, []]
  return [
    { ...model, sourceDraft: source, pathDraft: place, file, why },
    [call('blame', { query }), ...asking],
  ]
}

const handlers = {
  TypedSource: (_, { text }: { text: string }) => [{ sourceDraft: text, notes: null }, []],
  TypedPath: (_, { text }: { text: string }) => [{ pathDraft: text }, []],
  SubmittedFile: ({ sourceDraft, pathDraft }) => [
    {},
    [{ type: 'Navigate', path: filePath(sourceDraft.trim(), pathDraft.trim()) }],
  ],
  ChoseLine: ({ file, why: before }, { line }: { line: number }) => {
    const [why, cmds] = file ? ask(before, { ...file.query, line }) : [null, []]
    return [{ why }, cmds]
  },
  ClickedWriteNotes: (model) =>
    startAction(
      { ...model, notes: null },
      call('writeNotes', { body: { repo: model.sourceDraft.trim() || null } }),
    ),
} satisfies Handlers<Model>

export type Msg = MsgOf<typeof handlers>

export const update = updateWith<Model>(handlers)

export const receive = (before: Model, msg: RuntimeMsg): Update<Model> => {
  const [model] = finishAction({ ...before, why: withAnswer(before.why, msg) }, msg)
  if (msg.type === 'Arrived') {
    const [source, path] = msg.path.split('/').slice(2).map(fromSegment)
    return source && path ? open(model, source, path) : [{ ...model, file: null }, []]
  }
  if (
    isReply(msg, 'blame') &&
    JSON.stringify(msg.request.query) === JSON.stringify(model.file?.query)
  )
    return [
      { ...model, file: { query: msg.request.query, blame: fromResult(msg.result) } },
      model.why ? [{ type: 'Focus', id: lineId(model.why.question.line) }] : [],
    ]
  const sourceDraft = model.sourceDraft || (successOf(msg, 'server')?.repo ?? '')
  return [{ ...model, sourceDraft, notes: successOf(msg, 'writeNotes') ?? model.notes }, []]
}
