"""Finds what the containers in Kubernetes manifests start, with their ConfigMaps and volumes."""

import posixpath
import re
from collections.abc import Iterator

from llamadial.zoo.format.safe_yaml import Tree
from llamadial.zoo.importers.docker import Container
from llamadial.zoo.importers.formats import tree
from llamadial.zoo.importers.formats.services import Fields, fields_at, text_of, texts_of
from llamadial.zoo.importers.launches import launches
from llamadial.zoo.importers.scope import Scope
from llamadial.zoo.importers.values import unknown

MANIFEST = re.compile(r"(?m)^apiVersion:")
_REFERENCE = re.compile(r"\$\$|\$\(([\w.-]++)\)")
_HELM_VALUE = re.compile(r"\{\{-? *+(?:include [^{}\n.]*+)?(\.[\w.]*+)[^{}\n]*+\}\}")


def without_helm(text: str) -> str:
    """Return the text with each of Helm's `{{ .Values.x }}` as a reference that nothing sets, so that it is YAML."""
    return _HELM_VALUE.sub(r"$(\1)", text) if MANIFEST.search(text) else text


def read(documents: list[Tree], scope: Scope) -> None:
    """Add the launches of the pods, and then those in whatever else the documents hold, such as a models.ini."""
    tables = [table for document in documents for table in _tables(document, scope)]
    config_maps = {_name(table): fields_at(table, "data") for table in tables if table.get("kind") == "ConfigMap"}
    pods = [table for table in tables if any(map(_is_container, _rows(table, "containers")))]
    done = [(pod, key) for pod in pods for key in ("containers", "initContainers")]
    for pod in pods:
        for spec in _rows(pod, "containers"):
            used: list[tuple[Fields, str]] = []
            command = _container(spec, _rows(pod, "volumes"), config_maps, used, scope).command()
            scope.commands.append(command)
            if any(launches(command, scope)):
                done += used
    for table, key in done:
        table.pop(key, None)  # or they would be found again, as a table of settings or a script
    for document in documents:
        tree.read(document, scope)


def _container(
    spec: Fields, volumes: list[Fields], config_maps: dict[str, Fields], used: list[tuple[Fields, str]], scope: Scope
) -> Container:
    """Return one container. The entries of ConfigMaps that it takes are appended to `used`."""
    image = text_of(spec.get("image")) or ":".join(texts_of(list(fields_at(spec, "image").values())))
    container = Container(image, name=text_of(spec.get("name")))
    env = container.env

    def entry(config_map: str, key: str) -> str:
        data = config_maps.get(config_map, {})
        used.append((data, key))
        if key not in data:
            return unknown(f"{key} in {config_map or 'the cluster'}")
        scope.budget.spend(len(text := text_of(data[key])))
        return re.sub(r"\$\(\.[\w.]*+\)", lambda helm_value: unknown(helm_value[0]), text)

    def value(found: re.Match[str]) -> str:
        scope.budget.spend(len(env.get(found[1], "")))
        return env.get(found[1], unknown(found[0])) if found[1] else "$"

    def expanded(text: str) -> str:
        return _REFERENCE.sub(value, text)

    for source in _rows(spec, "envFrom"):
        name = text_of(fields_at(source, "configMapRef").get("name"))
        env |= {text_of(source.get("prefix")) + key: entry(name, key) for key in config_maps.get(name, {})}
        if name and name not in config_maps:
            container.env_files.append(f"the ConfigMap {name}")
    for row in _rows(spec, "env"):
        reference = fields_at(row, "valueFrom", "configMapKeyRef")
        name, key = text_of(row.get("name")), text_of(reference.get("key"))
        if "valueFrom" in row:
            env[name] = entry(text_of(reference.get("name")), key or name)
        else:
            env[name] = expanded(text_of(row.get("value")))
    container.entrypoint = list(map(expanded, texts_of(spec.get("command"))))
    container.arguments = list(map(expanded, texts_of(spec.get("args"))))
    container.folder = text_of(spec.get("workingDir"))
    by_name: Fields = {text_of(volume.get("name")): volume for volume in volumes}
    for mount in _rows(spec, "volumeMounts"):
        name, target = text_of(mount.get("name")), text_of(mount.get("mountPath")).rstrip("/")
        part = expanded(text_of(mount.get("subPath") or mount.get("subPathExpr")))
        folder = expanded(text_of(fields_at(by_name, name, "hostPath").get("path"))) or unknown(f"the volume {name}")
        container.volumes.append(f"{posixpath.join(folder, part).rstrip('/')}:{target}")
        config_map = text_of(fields_at(by_name, name, "configMap").get("name"))
        words = container.entrypoint + container.arguments
        for key in config_maps.get(config_map, {}):
            scope.budget.spend()
            if (script := target if part == key else f"{target}/{key}") in words[:3] and script.endswith(".sh"):
                container.entrypoint = ["sh", "-c", entry(config_map, key)]
                container.arguments = words[words.index(script) :]
    return container


def _tables(value: Tree, scope: Scope) -> Iterator[Fields]:
    """Yield every mapping in a tree, at any depth."""
    scope.budget.spend()
    if isinstance(value, dict):
        yield value
    for child in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _tables(child, scope)


def _rows(table: Fields, key: str) -> list[Fields]:
    """Return the mappings in a list. The values of a Helm chart have them by name instead."""
    rows = table.get(key)
    if isinstance(rows, dict):
        return [{"name": name, **(row if isinstance(row, dict) else {"value": row})} for name, row in rows.items()]
    return [row for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []


def _is_container(spec: Fields) -> bool:
    """Return whether an entry under `containers` has Kubernetes' keys, and not Compose's, as in Ansible."""
    is_compose = isinstance(spec.get("command"), str) or spec.keys() & {"entrypoint", "environment", "volumes"}
    return "image" in spec and not is_compose


def _name(manifest: Fields) -> str:
    return text_of(fields_at(manifest, "metadata").get("name"))
