// Every entry of a small bundle gets a reader with its own buffer of 1 MiB. The bundles are meant to stay.
// Right answer: Reader.buffer, 36 buffers of 1 MiB each. Fix: a small or shared buffer.
// With the second argument "flat" the shelf has the readers themselves, and with "data" the buffers
// differ in length. Right answer for both: Shelf.books.
import 'dart:developer';
import 'dart:typed_data';

class Reader {
  Reader(int size) : buffer = Uint8List(size);
  final Uint8List buffer;
}

class Bundle {
  Bundle(this.entries);
  final List<Reader> entries;
}

class Shelf {
  final books = <Object>[];
}

final shelf = Shelf();

List<Reader> open(String? mode) => [for (var i = 0; i < 12; i++) Reader(mode == 'data' ? 500000 + i * 1000 : 1 << 20)];

void stock(String? mode) => shelf.books.addAll(mode == 'flat' ? open(mode) : [Bundle(open(mode))]);

void main(List<String> args) {
  for (var round = 1; round <= 3; round++) {
    stock(args.elementAtOrNull(1));
    NativeRuntime.writeHeapSnapshotToFile('${args[0]}/r$round.heapsnapshot');
  }
}
