// Puts a secret word and a secret number into every place where a Dart heap can hold one. No code spells either.
//
//   dart planted.dart FOLDER WORD NUMBER    writes r1 to r3.heapsnapshot
import 'dart:async';
import 'dart:collection';
import 'dart:convert';
import 'dart:developer';
import 'dart:io';
import 'dart:isolate';
import 'dart:typed_data';

late String word;
late int number;

String secret(String place) => '$word$place';

/// Each place gets a Vault, which is large enough for a row of its own in any table.
class Vault {
  Vault([this.content]);

  final Object? content;
  final ballast = Uint8List(200000);
}

/// Account has the same secrets in the fields of many objects, which is waste that a finding describes.
class Account {
  final Object owner = word;
  final Object card = number;
  final Object balance = number + 0.5;
  final int unboxed = number;
}

final kept = <Vault>[];
final growing = <Object, List<Vault>>{};
final expando = Expando<Vault>(secret('expando'));
final finalizer = Finalizer<Object>((_) {});

Future<void> suspend(String local, Future<void> never) async {
  await never;
  print(local);
}

List<Object?> values() {
  final captured = secret('captured');
  final never = Completer<void>();
  suspend(secret('suspended'), never.future);
  return [
    secret('string'), secret('wide\u{20ac}'), secret('long').padRight(2000000, 'x'),
    jsonEncode({secret('json'): List.filled(400000, 12)}), [for (var i = 0; i < 9000; i++) secret('copy').padRight(200, 'w')],
    StringBuffer(secret('buffer')), RegExp(secret('pattern'))..hasMatch('a'), Symbol(secret('symbol')), StateError(secret('error')),
    Uri.parse('http://localhost/${secret('url')}'), Future.value(secret('result')), () => captured, never, UserTag(secret('tag')),
    (secret('record'), named: number), utf8.encode(secret('bytes')), Zone.current.fork(zoneValues: {secret('zone'): number}),
    RawReceivePort(null, secret('port')), File(secret('file')), WeakReference(kept), [for (var i = 0; i < 30000; i++) Account()],
    number, number + 0.5, number * 100000000000, BigInt.from(number), Duration(microseconds: number), Int32List.fromList([number]),
  ];
}

List<Object?> keys() {
  final weakKey = Vault(secret('weak'));
  expando[weakKey] = Vault();
  finalizer.attach(weakKey, secret('token'));
  return [
    weakKey, {secret('key'): Vault(), number: Vault(), number + 0.5: Vault(), Symbol(secret('symbolkey')): Vault()},
    HashMap.of({secret('hashed'): Vault()}), SplayTreeMap.of({secret('sorted'): Vault()}), jsonDecode('{"${secret('parsed')}": {}}'),
    {secret('member'), number}, Queue.of([secret('queued'), number]),
  ];
}

void main(List<String> args) async {
  // The header of a snapshot names the isolate that started its group.
  if (args.length == 3) {
    final exited = ReceivePort();
    await Isolate.spawnUri(Platform.script, [...args, 'spawned'], null, debugName: '${args[1]}isolate', onExit: exited.sendPort);
    await exited.first;
    return;
  }
  word = args[1];
  number = int.parse(args[2]);
  kept.addAll([...values(), ...keys()].map(Vault.new));
  final local = Vault(secret('local'));
  for (var round = 1; round <= 3; round++) {
    for (final key in [secret('leak'), number]) {
      (growing[key] ??= []).addAll([for (var i = 0; i < 20; i++) Vault(secret('grown'))]);
    }
    secret('dead').padRight(20000000, 'z');
    NativeRuntime.writeHeapSnapshotToFile('${args[0]}/r$round.heapsnapshot');
  }
  exit(local.content == null ? 1 : 0);
}
