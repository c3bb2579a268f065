import * as t from 'io-ts'
import { oneOf, struct } from '../codec/combinators.js'
import { Count } from '../codec/scalars.js'

/** Something that an agent may do only if the user agrees. `detail` is the command or path. */
export const Permission = struct({
  permissionId: t.string,
  handoffIndex: Count,
  agentName: t.string,
  tool: t.string,
  detail: t.string,
})
export type Permission = t.TypeOf<typeof Permission>

export const PermissionDecision = oneOf('once', 'task', 'deny')
export type PermissionDecision = t.TypeOf<typeof PermissionDecision>
