// A task whose conversation is lent to the program's own terminal.
import type { Task } from '@baton/shared'
import { call, startAction, type Handlers, type HasAction } from '../../core/index.js'

export const handlers = {
  ClickedDetach: (model, _, { id }) => startAction(model, call('detachTask', { params: { id } })),
} satisfies Handlers<HasAction, Task>
