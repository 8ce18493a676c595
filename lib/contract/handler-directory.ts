import { join } from 'node:path';

/**
 * The directory of the provider's bundled Lambda code.
 *
 * This module runs from lib/contract, dist-lib/contract and the bundle in dist-tools/commands. The relative path is correct
 * because all three are two levels below the package root, so the module must stay at this depth.
 */
export const HANDLER_DIRECTORY = join(__dirname, '..', '..', 'assets', 'handler');
