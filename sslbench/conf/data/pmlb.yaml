# Any PMLB classification dataset: data=pmlb data.name=phoneme
source: pmlb
name: null
