import { conformance } from './support/conformance.js'

conformance('opencode').run()
