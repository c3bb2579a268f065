import { conformance } from './support/conformance.js'

conformance('codex').run()
