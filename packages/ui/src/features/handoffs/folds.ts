import { type MsgOf, type TaskProps } from '../../core/index.js'
import type * as Access from '../permissions/access.js'
import { allowHostView } from '../permissions/view-access.js'
import type { handlers, Model } from './activity.js'
import { type Folds } from './view-block.js'

type Props = TaskProps<Model & Access.Model, MsgOf<typeof handlers | typeof Access.handlers>>

export const activityFolds = (props: Props): Folds => ({
  isOpen: (key) => props.model.activity.expanded.has(key),
  toggle: (key) => props.send({ type: 'ToggledActivity', key }),
  allowHost: (host) => allowHostView(props, host),
})
