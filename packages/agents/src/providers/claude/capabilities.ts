import { noCapabilities, type Capabilities } from '@baton/shared/internal'

export const claudeCan: Capabilities = noCapabilities
