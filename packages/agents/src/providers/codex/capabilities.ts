import type { Capabilities } from '@baton/shared/internal'

export const codexCan: Capabilities = {
  steer: true,
  rewind: true,
  models: true,
  effort: true,
  commands: true,
  images: true,
  questions: true,
  terminal: true,
  cost: false,
}
