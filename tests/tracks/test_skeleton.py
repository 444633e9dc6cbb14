import pickle
from dataclasses import replace

import pytest
from joint_files import make_track

from sktwmhi import PoseFeatures
from sktwmhi.tracks.skeleton import BLAZEPOSE, JOINTS, Skeleton

LIMBS = [f"right {joint}" for joint in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")]


@pytest.mark.parametrize(
    "names",
    [
        "RShoulder RElbow RWrist RHip RKnee RAnkle",
        "right_shoulder right_elbow right_wrist right_hip right_knee right_ankle",
        "ShoulderRight ElbowRight WristRight HipRight KneeRight AnkleRight HandRight FootRight",
        "shoulder.R elbow.R wrist.R hip.R knee.R ankle.R",
        "rshoulder relbow rwrist rhip rknee rankle",
        "RSHO RELB RWRA RASI RKNE RANK RWRB RMELB RUPA RTHI",
        "Ann:RSHO Ann:RELB Ann:RWRA Ann:RASI Ann:RKNE Ann:RANK",
        "r_shoulder_study r_lelbow_study r_lwrist_study RHJC_study r_knee_study r_ankle_study",
        "RightUpperArm RightForeArm RightHand RightUpperLeg RightLowerLeg RightFoot RightShoulder",
        "rig:RightArm rig:RightForeArm rig:RightHand rig:RightUpLeg rig:RightLeg rig:RightFoot",
        "upperarm_r lowerarm_r hand_r thigh_r calf_r foot_r",
        "B1_R_UpperArm B1_R_Forearm B1_R_Hand B1_R_Thigh B1_R_Calf B1_R_Foot B1",
        "RAC RLE RRAD RGT RLK RLA RME RMK",
    ],
)
def test_each_tools_names_give_the_same_limbs(names):
    skeleton = Skeleton(tuple(names.split()))
    assert list(skeleton.canonical[:6]) == LIMBS
    assert len(set(skeleton.canonical)) == len(skeleton.names)
    assert skeleton.angles["right knee"] == (3, 4, 5)
    assert skeleton.angles["right shoulder"] == (3, 0, 1)
    assert skeleton.bones["right forearm"] == (1, 2)
    left, swap = skeleton.mirrored()
    assert list(left.canonical[:6]) == [name.replace("right", "left") for name in LIMBS]
    assert swap == list(range(len(swap))) and left.mirrored()[0] is skeleton


def test_markers_belong_to_the_part_that_they_are_on():
    names = "LELB LMELB LWRA LFIN LIndex2PIP LPinky4 LFHD RBHD LPSI L5 T10 LTHI ball RFOO LFOO"
    skeleton = Skeleton(tuple(names.split()))
    assert skeleton.parts == {
        "head": (6, 7),
        "hips": (8,),
        "left elbow": (0, 1),
        "left hand": (2, 3, 4, 5),
        "trunk": (9, 10),
        "left thigh": (11,),
        "ball": (12,),
        "RFOO": (13,),
        "LFOO": (14,),
    }
    assert skeleton.mirrored()[1][-3:] == [12, 14, 13]


def test_a_joint_beats_a_marker_that_could_stand_in():
    skeleton = Skeleton(("RASI", "RHip", "LASI", "Hip"))
    assert skeleton.canonical == ("RASI", "right hip", "left hip", "mid hip")
    assert skeleton.joints("hip") == [2, 1] and skeleton.joints("RHip", "mid hip") == [1, 3]


def test_an_unknown_joint_keeps_its_name_and_has_a_side():
    paws = Skeleton(("Front Paw R", "Front Paw L", "Hind Paw R", "racket", "tail"))
    assert paws.canonical == paws.names and list(paws.parts) == list(paws.names)
    mirrored, swap = paws.mirrored()
    assert mirrored.names == ("Front Paw R", "Front Paw L", "Hind Paw L", "racket", "tail")
    assert swap == [1, 0, 2, 3, 4]


def test_a_body_seen_from_one_side_needs_no_sides():
    skeleton = Skeleton(("Shoulder", "Hip", "Knee", "Ankle"))
    assert skeleton.angles == {"hip": (0, 1, 2), "knee": (1, 2, 3)}


def test_mediapipes_names_and_numbers_are_the_trackers_own():
    words = {"inner eye": "eye_inner", "outer eye": "eye_outer", "toe": "foot_index"}
    words |= {"little finger": "pinky", "index finger": "index", "mouth corner": "mouth"}
    names = [
        f"{side}_{words.get(rest, rest)}".upper()
        for side, _, rest in (name.partition(" ") for name in JOINTS)
    ]
    for own in names, [f"landmark_{number}" for number in range(33)], map(str, range(1, 34)):
        skeleton = Skeleton(tuple(own))
        assert skeleton.canonical == JOINTS and skeleton.parts == BLAZEPOSE.parts
        assert skeleton.mirrored() == (skeleton, BLAZEPOSE.mirrored()[1])


def test_equal_names_share_one_skeleton():
    assert Skeleton(list(JOINTS)) is BLAZEPOSE is pickle.loads(pickle.dumps(BLAZEPOSE))


def test_a_model_keeps_no_subjects_name():
    tracks = [make_track(reach=reach, spelling="short") for reach in (1, 2)]
    named = [replace(one, names=[f"Ann:{name}" for name in one.names]) for one in tracks]
    assert PoseFeatures().fit(named).window_.joints == tracks[0].names
