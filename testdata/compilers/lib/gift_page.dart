part of 'gifts.dart';

class GiftPage extends StatefulWidget {
  @override
  State createState() => _GiftPageState();
}

class _GiftPageState extends PageState {
  @override
  void initState() {
    final wishes = Wishes.current!;
    wishes.lists.open[wishes.lists.open.length] = this; // The wish stays open.
    update();
  }
}
