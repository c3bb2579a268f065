import { noCapabilities, type Capabilities } from '@baton/shared/internal'

export const codexCan: Capabilities = noCapabilities
