"""Random actions over a tree. Some are refused, as some of a user's are."""


def random_action(rng, tree, head):
    clusters = [node.id for node in tree.walk()]

    def cluster():
        return f"c{rng.choice(list(tree.names) if tree.names and rng.random() < 0.4 else clusters)}"

    source, name = cluster(), f"name {rng.integers(40)}"
    images = [f"i{image}" for image in rng.choice(tree.members(), rng.choice([1, 3, 30]))]
    inside = tree.members(int(source[1:]))
    fields = {
        "move_image": {"images": images, "to": cluster()},
        "move_cluster": {"cluster": source, "to": cluster()},
        "create": {
            "name": name,
            "images": images[: rng.choice([0, 30, 30])],
            "under": cluster() if rng.random() < 0.5 else "c0",
        },
        "nest": {"cluster": source, "under": cluster()},
        "split": {"cluster": source, "by": "date"}
        if rng.random() < 0.2
        else {"cluster": source, "parts": int(rng.integers(2, 5))},
        "rename": {"cluster": source, "name": name},
        "dissolve": {"cluster": source},
        "set_cover": {"cluster": source, "image": f"i{rng.choice(inside)}" if len(inside) else images[0]},
        "tag": {"tag": name[:6], "images": images},
        "untag": {"tag": name[:6], "images": images},
        "order": {"tag": name[:6], "images": images},
        "describe": {"text": name, **({"image": images[0]} if rng.random() < 0.5 else {"cluster": source})},
        "sort": {"images": [source], "all": bool(rng.random() < 0.5), "take": bool(rng.random() < 0.3)},
        "confirm": {"images": images},
        "collect": {"cluster": source, **({"off": True} if rng.random() < 0.3 else {})},
        "revert": {"to" if rng.random() < 0.15 else "event": f"e{rng.integers(max(1, head - 12), head + 1)}"},
    }
    do = str(rng.choice([*fields, "create", "revert"]))
    return {"do": do, **fields[do]}
