import type { TaskSummary } from '@baton/shared'
import { act, refuseAction, settle } from '../../app/action.js'
import { blankBudget, budgetKeys, readBudget } from '../../app/budget-form.js'
import { call, type Reply, type Update } from '../../app/commands.js'
import { answerKey, type Model, type Msg } from './model.js'

export const init: Model = {
  answers: {},
  denyReason: '',
  takeover: '',
  budget: blankBudget,
  action: null,
}

export const onReply = (model: Model, reply: Reply): Model => settle(model, reply, () => init)

export const update = (model: Model, { id, status }: TaskSummary, msg: Msg): Update<Model> => {
  const params = { id }
  switch (msg.type) {
    case 'TypedAnswer':
      return [{ ...model, answers: { ...model.answers, [msg.key]: msg.text } }, []]
    case 'TypedDenyReason':
      return [{ ...model, denyReason: msg.text }, []]
    case 'ChoseTakeover':
      return [{ ...model, takeover: msg.text }, []]
    case 'TypedBudget':
      return [{ ...model, budget: { ...model.budget, [msg.key]: msg.text } }, []]
    case 'SubmittedAnswers': {
      if (status.type !== 'awaiting_input') return [model, []]
      const { questionId, questions } = status
      const answers = questions.map((_, at) => model.answers[answerKey(questionId, at)] ?? '')
      return act(model, call('answer', { params, body: { answers, questionId } }))
    }
    case 'DecidedPermission': {
      const { permissionId, decision } = msg
      const body = { decision, reason: (decision === 'deny' && model.denyReason.trim()) || null }
      return act(model, call('decidePermission', { params: { id, permissionId }, body }))
    }
    case 'ClickedResume': {
      const read = readBudget(model.budget)
      if (read._tag === 'Left') return refuseAction(model, 'resumeTask', read.left)
      const budget = budgetKeys.some((key) => read.right[key] !== null) ? read.right : null
      return act(model, call('resumeTask', { params, body: { agentName: msg.agentName, budget } }))
    }
    case 'ClickedComplete':
      return act(model, call('completeTask', { params }))
    case 'ClickedRestart':
      return act(model, call('restartTurn', { params }))
  }
}
