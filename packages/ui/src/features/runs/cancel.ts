import { allows } from '@baton/shared/internal'
import { nothing } from 'lit'
import { actionButton } from '../../controls/index.js'
import { call, startAction } from '../../core/index.js'
import type { Handlers, HasAction, MsgOf, TaskProps, View } from '../../core/index.js'
import type { TaskModel } from '../tasks/live-task.js'

export const handlers = {
  ClickedCancel: (model) => startAction(model, call('cancelTask', { params: { id: model.id } })),
} satisfies Handlers<TaskModel>

export const view = (props: TaskProps<HasAction, MsgOf<typeof handlers>>): View =>
  allows(props.task, 'cancel')
    ? actionButton(props, {
        label: 'Cancel task',
        route: 'cancelTask',
        msg: { type: 'ClickedCancel' },
      })
    : nothing
