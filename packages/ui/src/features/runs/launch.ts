// What the user chooses before a start: the agent or workflow, a prompt and a budget.
import type { Budget, RequestOf, Routes, SkippedFile, WorkflowInfo } from '@baton/shared'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { isReply, type Handlers, type Receiver } from '../../core/index.js'
import { chosenAgent } from '../agents/choices.js'
import type { TaskSetup } from '../agents/setup.js'
import { blankBudget, BudgetDraft, nullIfBlank, parseBudget } from '../budgets/budget-fields.js'
import { choiceToSend, Picks, type Model as Picking } from '../models/choice.js'
import { AccessDraft, accessToSend, type Choice as Access } from '../permissions/access.js'

export interface Model extends Access, Picking {
  readonly workflows: readonly WorkflowInfo[]
  readonly skippedWorkflows: readonly SkippedFile[]
  /** The workflow that Start runs. Blank when it runs a single agent. */
  readonly workflowName: string
  /** The agents that the user chose for that workflow's roles. */
  readonly roleAgents: Readonly<Record<string, string>>
  readonly optionsOpen: boolean
  readonly prompt: string
  readonly budget: BudgetDraft
  /** Whether the task joins the merge queue when it completes. */
  readonly lands: boolean
}

export const noChoice = { agentName: '', workflowName: '', roleAgents: {} }
export const noOptions = { optionsOpen: false, prompt: '', budget: blankBudget, lands: false }

export const init = { workflows: [], skippedWorkflows: [], ...noChoice, ...noOptions }

/** The fields that are kept as drafts. */
export const keptFields = {
  agentName: t.string,
  workflowName: t.string,
  roleAgents: t.record(t.string, t.string),
  optionsOpen: t.boolean,
  prompt: t.string,
  budget: BudgetDraft,
  lands: t.boolean,
  picks: Picks,
  accessDraft: AccessDraft,
}

/** Gives no field for a budget that is left blank. */
export const budgetToSend = (model: Pick<Model, 'budget'>): E.Either<string, { budget?: Budget }> =>
  E.map((typed: Budget) => (nullIfBlank(typed) ? { budget: typed } : {}))(parseBudget(model.budget))

type StartBody = NonNullable<RequestOf<Routes['startTask']>['body']>

export const startBody = (model: Model, task: TaskSetup): E.Either<string, StartBody> => {
  const budget = budgetToSend(model)
  if (E.isLeft(budget)) return budget
  const agentName = chosenAgent(model, task)
  return E.right({
    ...(model.workflowName
      ? { workflow: model.workflowName, agents: model.roleAgents }
      : { agentName, ...choiceToSend(model, task, { agentName }) }),
    expand: true,
    prompt: model.prompt.trim() ? model.prompt : null,
    budget: budget.right.budget ?? null,
    unattended: task.unattended,
    ...(model.lands && { land: true }),
    ...accessToSend(model, task),
  })
}

export const handlers = {
  ChoseAgent: (_, { name }: { name: string }) => [{ ...noChoice, agentName: name }, []],
  ChoseWorkflow: (_, { name }: { name: string }) => [{ ...noChoice, workflowName: name }, []],
  ChoseRole: ({ roleAgents }, { role, agentName }: { role: string; agentName: string }) => [
    { roleAgents: { ...roleAgents, [role]: agentName } },
    [],
  ],
  TypedPrompt: (_, { text }: { text: string }) => [{ prompt: text }, []],
  TypedBudget: (_, { budget }: { budget: BudgetDraft }) => [{ budget }, []],
  ToggledLands: ({ lands }) => [{ lands: !lands }, []],
  ToggledOptions: (model) => [{ optionsOpen: !model.optionsOpen }, []],
} satisfies Handlers<Model>

export const receive: Receiver<Model> = (_, msg) =>
  isReply(msg, 'listWorkflows') && E.isRight(msg.result)
    ? [{ workflows: msg.result.right.items, skippedWorkflows: msg.result.right.skipped }, []]
    : [{}, []]
