import type { Capabilities } from '@baton/shared/internal'

export const claudeCan: Capabilities = {
  steer: true,
  rewind: true,
  models: true,
  effort: true,
  commands: true,
  images: true,
  questions: true,
  terminal: true,
  cost: true,
}
