// Runs one merge of a text index for each message, and answers with the number of changes. See search-merge.ts.
import { parentPort, workerData } from "node:worker_threads";
import Sqlite from "better-sqlite3";

parentPort?.on("message", (statement) => {
  const sqlite = new Sqlite(workerData.file, { fileMustExist: true, timeout: workerData.timeout });
  let changes;
  try {
    sqlite.exec(`pragma synchronous = NORMAL; pragma secure_delete = ON; ${statement}`);
    changes = sqlite.prepare("select total_changes()").pluck().get();
  } finally {
    sqlite.close();
  }
  parentPort?.postMessage(changes);
});
