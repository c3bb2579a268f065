import type { Plan, Task } from '@baton/shared'
import { act, refuseAction } from '../../app/action.js'
import { budgetKeys, readBudget } from '../../app/budget-form.js'
import { call, type Update } from '../../app/commands.js'
import { nameUploads } from '../../app/uploads.js'
import * as Needs from '../../parts/needs/update.js'
import type { TaskMsg } from './messages.js'
import { chosenAgent, type Model, type PlanDraft } from './model.js'

const asLines = (items: readonly string[] = []): string =>
  items.map((item) => item.replace(/\s*\n\s*/g, ' ')).join('\n')

const toDraft = (plan: Plan | null): PlanDraft => ({
  summary: plan?.summary ?? '',
  requirements: asLines(plan?.requirements),
  steps: asLines(plan?.steps),
  acceptanceCriteria: asLines(plan?.acceptanceCriteria),
})

/** People type their own bullets and numbers, and the page adds its own. */
const asItems = (text: string): readonly string[] =>
  text
    .split('\n')
    .map((line) => line.replace(/^\s*([-*•]|\d+[.)])\s+/, '').trim())
    .filter(Boolean)

const fromDraft = (draft: PlanDraft, assignedAgent: string | null): Plan => ({
  summary: draft.summary,
  requirements: asItems(draft.requirements),
  steps: asItems(draft.steps),
  acceptanceCriteria: asItems(draft.acceptanceCriteria),
  assignedAgent,
})

const start = (model: Model, task: Task): Update<Model> => {
  if (model.planDraft)
    return refuseAction(model, 'startTask', 'Save or discard the plan that you are editing first.')
  const read = readBudget(model.budget)
  if (read._tag === 'Left') return refuseAction(model, 'startTask', read.left)
  const body = {
    ...(model.workflowName
      ? { workflow: model.workflowName, agents: model.cast }
      : { agentName: chosenAgent(model, task) }),
    prompt: model.prompt.trim() ? model.prompt : null,
    budget: budgetKeys.some((key) => read.right[key] !== null) ? read.right : null,
    unattended: model.unattended,
  }
  return act(model, call('startTask', { params: { id: task.id }, body }))
}

export const updateTask = (model: Model, task: Task, msg: TaskMsg): Update<Model> => {
  const params = { id: task.id }
  switch (msg.type) {
    case 'Needs': {
      const [needs, cmds] = Needs.update(model.needs, task, msg.msg)
      return [{ ...model, needs }, cmds]
    }
    case 'ClickedPlan':
      return act(model, call('planTask', { params, body: { agentName: model.plannerName } }))
    case 'ClickedEditPlan':
      return [{ ...model, planDraft: toDraft(task.plan) }, [{ type: 'Focus', id: 'plan-summary' }]]
    case 'SubmittedPlan':
      return model.planDraft
        ? act(
            model,
            call('putPlan', {
              params,
              body: fromDraft(model.planDraft, task.plan?.assignedAgent ?? null),
            }),
          )
        : [model, []]
    case 'ClickedStart':
      return start(model, task)
    case 'SubmittedReply':
      return model.reply.trim()
        ? act(
            model,
            call('sendMessage', {
              params,
              body: { text: model.reply, agentName: chosenAgent(model, task) },
            }),
          )
        : [model, []]
    case 'ClickedWithdraw':
      return act(model, call('withdrawMessages', { params }))
    case 'ClickedCancel':
      return act(model, call('cancelTask', { params }))
    case 'ConfirmedDelete':
      return act(model, call('deleteTask', { params }))
    case 'SubmittedFork': {
      if (!model.forkDraft) return [model, []]
      const { seq: _, ...body } = model.forkDraft
      return act(model, call('forkTask', { params, body }))
    }
    case 'ClickedExport':
      return act(model, call('exportTask', { params }))
    case 'ClickedReport':
      return act(model, call('report', { params }))
    case 'ClickedTrust':
      return act(model, call('trustRepo', { body: { path: task.repo, trusted: true } }))
    case 'AddedFiles': {
      const uploads = nameUploads(
        msg.files,
        task.attachments.map(({ filename }) => filename),
      )
      return [{ ...model, uploading: true }, [{ type: 'Upload', taskId: task.id, uploads }]]
    }
    case 'RemovedFile':
      return act(model, call('deleteAttachment', { params: { ...params, filename: msg.filename } }))
    case 'ClickedFile':
      return [model, [{ type: 'Download', taskId: task.id, filename: msg.filename }]]
  }
}
