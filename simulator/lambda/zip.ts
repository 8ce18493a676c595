import { ZipBuffer } from 'node:zlib';
import { StackFailure } from '../template';

/** Returns the content of `fileName` in a function's deployment package. */
export function readZipEntry(zip: Buffer, fileName: string): Buffer {
  try {
    return new ZipBuffer(zip).get(fileName).contentSync();
  } catch (error) {
    throw new StackFailure(`Could not unzip uploaded file. Please check your file, then try to upload again. (${(error as Error).message})`);
  }
}
