// Choosing the issue that a new task is to work on.
import type { RepoInfo } from '@baton/shared'
import { IssueInfo, isIssueAddress, nullable, struct, type NewTask } from '@baton/shared/internal'
import * as t from 'io-ts'
import { call, fromResult, isReply, loading, mapRemote, successOf } from '../../core/index.js'
import type { Handlers, Receiver, Remote } from '../../core/index.js'

const ChosenIssue = struct({ repo: t.string, issue: IssueInfo })

export interface Model {
  readonly repo: RepoInfo | null
  /** Null while the list is closed. */
  readonly issues: { readonly repo: string; readonly list: Remote<readonly IssueInfo[]> } | null
  readonly issueFilter: string
  readonly chosenIssue: t.TypeOf<typeof ChosenIssue> | null
  /** Why labelled issues get no task. */
  readonly labelProblem: string | null
}

export const init = { issues: null, issueFilter: '', chosenIssue: null, labelProblem: null }

export const keptFields = { chosenIssue: nullable(ChosenIssue) }

/** Only what shows, since the user may have gone on to another repository. */
export const issueOf = ({ chosenIssue, repo }: Model): IssueInfo | null =>
  chosenIssue?.repo === repo?.path ? (chosenIssue?.issue ?? null) : null

export const listOf = ({ issues, repo }: Model): Remote<readonly IssueInfo[]> | null =>
  issues?.repo === repo?.path ? (issues?.list ?? null) : null

/** A description that is nothing but an issue's address stands for that issue. */
export const workToSend = (model: Model, typed: string): Pick<NewTask, 'description' | 'issue'> => {
  const issue = issueOf(model)?.number
  if (!issue) return isIssueAddress(typed) ? { issue: typed.trim() } : { description: typed }
  return typed.trim() === '' ? { issue } : { issue, description: typed }
}

export const handlers = {
  ToggledIssues: (model) => {
    const repo = model.repo?.path
    if (listOf(model) || !repo) return [{ issues: null }, []]
    return [
      { issues: { repo, list: loading }, issueFilter: '', labelProblem: null },
      [call('listIssues', { query: { repo } }), call('getForge', { query: { repo } })],
    ]
  },
  TypedIssueFilter: (_, { text }: { text: string }) => [{ issueFilter: text }, []],
  ChoseIssue: ({ repo }, { issue }: { issue: IssueInfo | null }) => [
    { issues: null, chosenIssue: issue && repo && { repo: repo.path, issue } },
    [{ type: 'Focus', id: 'description' }],
  ],
} satisfies Handlers<Model>

export const receive: Receiver<Model> = ({ issues }, msg) => {
  const forge = successOf(msg, 'getForge')
  if (forge) return [{ labelProblem: forge.label && forge.problem }, []]
  if (!isReply(msg, 'listIssues') || !issues || msg.request.query?.repo !== issues.repo)
    return [{}, []]
  return [
    { issues: { ...issues, list: mapRemote(fromResult(msg.result), ({ items }) => items) } },
    [],
  ]
}
