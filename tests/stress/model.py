"""What albums and tags should be, as plain dictionaries. It imports nothing of PIBE.

Excluded images stay in the dictionaries, and are treated as any other, except that they keep no album from going.
"""

from dataclasses import dataclass, field, replace

NO_ALBUM = 0


@dataclass
class State:
    names: dict = field(default_factory=dict)
    headings: dict = field(default_factory=dict)
    album_of: dict = field(default_factory=dict)
    # Pairs of a tag in lower case and an image.
    tags: set = field(default_factory=set)
    # The events of the changes and rebuilds that are in effect.
    in_effect: set = field(default_factory=set)
    # The events that the change which led to this state has inverted.
    inverted: list = field(default_factory=list)

    def copy(self):
        return replace(State(*(value.copy() for value in vars(self).values())), inverted=[])

    def facts(self):
        facts = {("album", image): album for image, album in self.album_of.items() if album != NO_ALBUM}
        facts |= {("name", album): name for album, name in self.names.items()}
        facts |= {("heading", album): heading for album, heading in self.headings.items()}
        return facts | {("tag", pair): True for pair in self.tags}

    def album(self, image):
        return self.album_of.get(image, NO_ALBUM)

    def has(self, album):
        return album == NO_ALBUM or album in self.names

    def upwards(self, album):
        return [] if album == NO_ALBUM else [album, *self.upwards(self.headings[album])]

    def images_in(self, album):
        return {image for image, own in self.album_of.items() if own == album}

    def albums_in(self, album):
        return {inner for inner, heading in self.headings.items() if heading == album}

    def has_namesakes(self):
        return len({(self.headings[album], name.lower()) for album, name in self.names.items()}) < len(self.names)

    def file(self, images, album):
        self.album_of.update(dict.fromkeys(images, album))

    def nest(self, albums, heading):
        self.headings.update(dict.fromkeys(albums, heading))

    def name(self, album, name):
        self.names[album] = name

    def remove(self, album, heir=None):
        heir = self.headings[album] if heir is None else heir
        self.file(self.images_in(album), heir)
        self.nest(self.albums_in(album), heir)
        del self.names[album], self.headings[album]

    def tag(self, pairs):
        self.tags |= pairs

    def untag(self, pairs):
        self.tags -= pairs


@dataclass
class Model:
    """`states` has the state after each event."""

    states: list = field(default_factory=lambda: [State()])
    present: set = field(default_factory=set)
    rebuilds: set = field(default_factory=set)
    # For each change with an action other than going back: the pairs of tag and image that it asked for or against.
    choices: dict = field(default_factory=dict)

    @property
    def now(self):
        return self.states[-1]

    def after(self, edits):
        """The state after some edits. Each is the name of a method of `State`, or of going back, and its arguments."""
        state = self.now.copy()
        for verb, *arguments in edits:
            if verb == "return":
                state = self.states[arguments[0]].copy()
            elif verb == "revert":
                self._revert_all(state, arguments[0])
            else:
                getattr(state, verb)(*arguments)
        return state

    def _revert_all(self, state, events):
        """Take back what the events still contribute: a change and its undo cancel, and later choices stand."""
        asked_since = state.in_effect ^ self.now.in_effect
        others = [seq for seq in range(min(events), len(self.states)) if seq not in events]

        def stands(event, in_effect):
            turned = self._turned(event)
            if event in turned:
                return event in in_effect
            return turned.difference(asked_since, *(self._turned(seq) for seq in others if seq > event))

        wanted = state.in_effect
        for event in sorted(events, reverse=True):
            if stands(event, wanted):
                wanted = self._without(wanted, event)
        mere_turns = {e for e in events if e not in self.choices and {e} < self._turned(e)}
        # What someone has changed since one of the events is theirs, also where an earlier one left it just so.
        theirs = set()
        reverts = [(seq, event) for seq in state.in_effect for event in self.states[seq].inverted]
        for event in sorted(events, reverse=True):
            wrong = (state.in_effect ^ wanted) - mere_turns
            helps = stands(event, state.in_effect) and wrong - (self._without(state.in_effect, event) ^ wanted)
            # Its revert kept later work, which has gone since.
            last = max((seq for seq, reverted in reverts if reverted == event), default=0)
            gone = self.states[last].in_effect - state.in_effect - self.rebuilds
            remains = event in self._turned(event) - mere_turns and any(event < seq < last for seq in gone)
            if helps or remains:
                if event in state.in_effect or event not in self._turned(event):
                    theirs |= self._changed_since(state, event)
                self._revert(state, event, theirs)
                state.inverted.append(event)

    def _turned(self, event):
        return self.states[event - 1].in_effect ^ self.states[event].in_effect

    def _without(self, in_effect, event):
        turned = self._turned(event) - self.rebuilds
        return (in_effect - turned) | (turned & self.states[event - 1].in_effect)

    def _changed_since(self, state, event):
        before, after, now = (one.facts() for one in (self.states[event - 1], self.states[event], state))
        changed = {key for key in {*before, *after} if before.get(key) != after.get(key) != now.get(key)}
        altered = {key for key in changed if key in before and key in after and key in now}
        removed = {("removed", key[1]) for key in changed - {*before, *now} if key[0] == "name"}
        return {key for key in changed if key[0] in ("album", "tag")} | altered | removed

    def _revert(self, state, event, theirs):
        before, after = self.states[event - 1], self.states[event]
        later = [seq for seq in state.in_effect if seq > event and seq in self.choices]
        for album in sorted(before.names, key=lambda album: (len(before.upwards(album)), album)):
            heading = next(filter(state.has, [*before.upwards(album)[1:], NO_ALBUM]))
            if album not in after.names:
                if album not in state.names and ("removed", album) not in theirs:
                    state.names[album], state.headings[album] = before.names[album], heading
            elif album in state.names:
                if state.names[album] == after.names[album] and ("name", album) not in theirs:
                    state.names[album] = before.names[album]
                nested = before.headings[album] != after.headings[album] == state.headings[album]
                if nested and ("heading", album) not in theirs and album not in state.upwards(heading):
                    state.headings[album] = heading
        for image in {*before.album_of, *after.album_of}:
            was = before.album(image)
            if was != after.album(image) == state.album(image) and state.has(was):
                chosen = any(self.states[seq - 1].album(image) != self.states[seq].album(image) for seq in later)
                if not chosen and ("album", image) not in theirs:
                    state.album_of[image] = was
        made = (after.names.keys() - before.names.keys()) & state.names.keys()
        for album in sorted(made, key=lambda album: -len(state.upwards(album))):
            if not state.albums_in(album) and not state.images_in(album) & self.present:
                state.remove(album)
        chosen = set().union(*(self.choices[seq] for seq in later))
        chosen |= {pair for kind, pair in theirs if kind == "tag"}
        state.tags -= after.tags - before.tags - chosen
        state.tags |= before.tags - after.tags - chosen
        state.in_effect = self._without(state.in_effect, event)
