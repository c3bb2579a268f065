import { allows } from '@baton/shared/internal'
import { nothing } from 'lit'
import { actionButton } from '../../controls/index.js'
import type { HasAction, RouteName, TaskProps, View } from '../../core/index.js'
import type { Msg } from './update-cancel.js'

type Props = TaskProps<HasAction, Msg>

/** The routes whose failures show in the page's header. */
export const cancelRoutes: readonly RouteName[] = ['cancelTask']

export const cancelButton = ({ model, task, send }: Props, label: string): View => {
  const onClick = (): void => send({ type: 'ClickedCancel' })
  return allows(task, 'cancel')
    ? actionButton(model, { label, route: 'cancelTask', onClick })
    : nothing
}
