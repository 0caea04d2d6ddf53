// A web server on loopback, in a process of its own. It prints its port, and answers /N with N bytes.
import http from 'node:http';
import { Readable } from 'node:stream';

const piece = Buffer.alloc(1 << 20, 'x');

function* fill(bytes) {
  for (let left = bytes; left > 0; left -= piece.length) yield piece.subarray(0, left);
}

const server = http.createServer(({ url }, response) => {
  const bytes = Number(url.slice(1));
  Readable.from(fill(bytes)).pipe(response.writeHead(200, { 'content-length': bytes }));
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));
process.stdin.resume().on('end', () => process.exit());
