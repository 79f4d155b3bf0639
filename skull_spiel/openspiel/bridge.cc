// OpenSpiel's Game, State and Observer over a table of compiled rules. It knows no game.
// native.py describes a game in JSON, and games/core owns the layouts that are repeated here.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <memory>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "open_spiel/abseil-cpp/absl/container/inlined_vector.h"
#include "open_spiel/observer.h"
#include "open_spiel/spiel.h"

// From Python's stable interface, so that building needs none of its headers.
extern "C" {
int PyGILState_Check();
int PyGILState_Ensure();
void PyGILState_Release(int);
int PyErr_CheckSignals();
void PyErr_Clear();
void PyErr_Fetch(void** type, void** value, void** traceback);
void* PyObject_Str(void*);
const char* PyUnicode_AsUTF8AndSize(void*, void* size);
void Py_DecRef(void*);
}

namespace open_spiel {
namespace {

using nlohmann::json;
using std::to_string;

constexpr int kMaxOptions = 1024;
constexpr int kMaxNews = 1024;
constexpr Player kOnlooker = 14;
// What a compiled function returns when it has left an error in Python.
constexpr int64_t kFailed = INT64_MIN;
// It looks for Ctrl-C and at the memory after so many moves and clones, if so long has passed.
// A tensor counts as one for every so many entries, which Python keeps in 32 bytes each.
constexpr int kStepsBetweenLooks = 256, kEntriesAStep = 256;
constexpr std::chrono::milliseconds kTimeBetweenLooks(100);
// Room for a short game, which saves growing the lists move by move.
constexpr int kInitialCapacity = 64;
// Room for a clone's next few moves, as most clones are made for one.
constexpr int kSpareCapacity = 8;
// Positions of up to this many 64-bit words need no allocation of their own.
constexpr int kInlinePosition = 32;

struct Options {
  int64_t count = 0;
  Action actions[kMaxOptions];
  double chances[kMaxOptions];
};

struct News {
  int64_t count = 0;
  int32_t entries[kMaxNews];
};

// The start of the engine record.
struct Engine {
  const void* tables;
  int64_t (*start)(int64_t* position, const void* tables, News*);
  int64_t (*legal_actions)(const int64_t* position, const void* tables, Options*);
  int64_t (*chance_outcomes)(const int64_t* position, const void* tables, Options*);
  int64_t (*is_legal)(const int64_t* position, const void* tables, Action);
  int64_t (*apply)(int64_t* position, const void* tables, Action, News*);
  int64_t (*returns)(const int64_t* position, const void* tables, double* payoffs);
};

// What the bridge borrows from Python. Only the last three enter the interpreter.
struct Host {
  int64_t (*write_words)(const Engine*, const int64_t* position, const int32_t* log,
                         int64_t log_size, int64_t player, int64_t perfect_recall, int32_t* words);
  int64_t (*write_tensor)(const Engine*, const int64_t* position, const int32_t* log,
                          int64_t log_size, int64_t player, int64_t perfect_recall, float* tensor,
                          int64_t size);
  int64_t (*resample)(const Engine*, const int32_t* log, int64_t log_size, int64_t player,
                      uint64_t seed, Action* actions);
  // These answer through skull_spiel_reply, and return 0 if the answer is an error message.
  int (*describe)(int64_t handle, const int64_t* position, const int64_t* moves,
                  int64_t move_count, int as_json, std::string* answer);
  int (*read_state)(const char* game, const char* facts, std::string* answer);
  int (*check_memory)(const char* game, std::string* answer);
} host;

[[noreturn, gnu::noinline]] void RaisePythonError() {
  const int held = PyGILState_Ensure();
  void *type, *value, *traceback;
  PyErr_Fetch(&type, &value, &traceback);
  void* text = PyObject_Str(value);
  const char* letters = text ? PyUnicode_AsUTF8AndSize(text, nullptr) : nullptr;
  const std::string message = letters ? letters : "The game's rules failed";
  for (void* reference : {type, value, traceback, text}) Py_DecRef(reference);
  PyGILState_Release(held);
  SpielFatalError(message.empty() ? "Interrupted" : message);  // only Ctrl-C has no text
}

int64_t Checked(int64_t result) {
  if (result == kFailed) [[unlikely]] RaisePythonError();
  return result;
}

// If Ctrl-C strikes in a callback, it fails without a message.
void RequireAnswer(bool succeeded, const std::string& answer) {
  if (!succeeded || answer.empty()) SpielFatalError(answer.empty() ? "Interrupted" : answer);
}

// OpenSpiel's loops never look for Ctrl-C, and on a full game they would fill the memory.
void LookAround(const Game& game, int weight = 1) {
  thread_local int steps = 0;
  thread_local std::chrono::steady_clock::time_point next_look;
  if ((steps += weight) < kStepsBetweenLooks) return;
  steps = 0;
  if (std::chrono::steady_clock::now() < next_look) return;
  if (PyGILState_Check() && PyErr_CheckSignals() != 0) {
    PyErr_Clear();
    SpielFatalError("Interrupted");
  }
  next_look = std::chrono::steady_clock::now() + kTimeBetweenLooks;
  std::string answer;
  RequireAnswer(host.check_memory(game.ToString().c_str(), &answer), answer);
}

std::vector<int64_t> CopyAligned(const json& block) {
  const size_t size = block["size"];
  std::vector<int64_t> copy(size / sizeof(int64_t) + 1);
  std::copy_n(reinterpret_cast<const char*>(block["address"].get<uintptr_t>()), size,
              reinterpret_cast<char*>(copy.data()));
  return copy;
}

// The named pieces of the information-state tensor or of the observation tensor.
struct Layout {
  Layout() = default;
  explicit Layout(const json& layout)
      : pieces(layout["pieces"]), shape(layout["shape"].get<std::vector<int>>()) {}
  std::vector<std::pair<std::string, std::vector<int>>> pieces;
  std::vector<int> shape;
};

class BridgeGame : public Game {
 public:
  explicit BridgeGame(const json& spec)
      : Game(GameTypeFromString(spec["type"]), ReadParameters(spec["parameters"])),
        handle(spec["handle"]),
        position_size(spec["position_size"]),
        words(spec["words"]),
        action_names(spec["action_names"]),
        chance_names(spec["chance_names"]),
        deal_names(spec["deal_names"]),
        information_state(spec["information_state"]),
        observation(spec["observation"]),
        players_(spec["players"]),
        deal_length_(spec["deal_length"]),
        max_decisions_(spec["max_decisions"]),
        max_chance_nodes_(spec["max_chance_nodes"]),
        min_return_(spec["min_return"]),
        max_return_(spec["max_return"]),
        engine_(CopyAligned(spec["engine"])),
        tables_(CopyAligned(spec["tables"])) {
    // With its own copies, a game outlives anything in Python.
    reinterpret_cast<Engine*>(engine_.data())->tables = tables_.data();
  }

  int NumDistinctActions() const override { return action_names.size(); }
  int MaxChanceOutcomes() const override { return std::max(chance_names.size(), deal_names.size()); }
  int NumPlayers() const override { return players_; }
  double MinUtility() const override { return min_return_; }
  double MaxUtility() const override { return max_return_; }
  absl::optional<double> UtilitySum() const override { return 0; }
  int MaxGameLength() const override { return max_decisions_; }
  int MaxChanceNodesInHistory() const override { return max_chance_nodes_; }
  std::vector<int> InformationStateTensorShape() const override { return information_state.shape; }
  std::vector<int> ObservationTensorShape() const override { return observation.shape; }

  std::string ActionToString(Player player, Action action) const override {
    return ActionName(player, action, /*move_number=*/0);
  }

  std::string ActionName(Player player, Action action, int move_number) const {
    if (player != kChancePlayerId) CheckPlayer(player);
    const auto& names = NamesFor(player, move_number);
    if (action < 0 || action >= std::ssize(names)) {
      SpielFatalError("No action has the id " + to_string(action));
    }
    return names[action];
  }

  std::unique_ptr<State> NewInitialState() const override;

  // Reads back what `to_dict` and `to_json` write.
  std::unique_ptr<State> NewInitialState(const json& facts) const override {
    return NewInitialState(facts.dump());
  }

  std::unique_ptr<State> NewInitialState(const std::string& facts) const override {
    std::string history;
    RequireAnswer(host.read_state(ToString().c_str(), facts.c_str(), &history), history);
    return Game::DeserializeState(history);
  }

  // Also reads the Python backend's "history=player:action,...", without touching its pickle.
  std::unique_ptr<State> DeserializeState(const std::string& text) const override {
    if (!text.starts_with("history=")) return Game::DeserializeState(text);
    const std::string line = text.substr(0, text.find('\n'));
    auto state = NewInitialState();
    for (size_t colon = line.find(':'); colon != line.npos; colon = line.find(':', colon + 1)) {
      state->ApplyAction(std::stol(line.substr(colon + 1, line.find(',', colon) - colon)));
    }
    return state;
  }

  std::shared_ptr<Observer> MakeObserver(absl::optional<IIGObservationType> type,
                                         const GameParameters& parameters) const override;

  void CheckPlayer(Player player) const {
    if (player >= 0 && player < players_) return;
    SpielFatalError("Bad player " + to_string(player) + ": need player >= 0 and player < " +
                    to_string(players_));
  }

  const std::vector<std::string>& NamesFor(Player player, int move_number) const {
    if (player != kChancePlayerId) return action_names;
    return move_number < deal_length_ ? deal_names : chance_names;
  }

  const Engine* engine() const { return reinterpret_cast<const Engine*>(engine_.data()); }

  const int handle, position_size;
  const std::vector<std::string> words, action_names, chance_names, deal_names;
  const Layout information_state, observation;

 private:
  static GameParameters ReadParameters(const json& values) {
    GameParameters parameters;
    for (const auto& [name, value] : values.items()) {
      parameters[name] = value.is_boolean()  ? GameParameter(value.get<bool>())
                         : value.is_string() ? GameParameter(value.get<std::string>())
                                             : GameParameter(value.get<int>());
    }
    return parameters;
  }

  const int players_, deal_length_, max_decisions_, max_chance_nodes_;
  const double min_return_, max_return_;
  std::vector<int64_t> engine_, tables_;
};

struct JsonState : StateStruct {
  explicit JsonState(json facts) : facts(std::move(facts)) {}
  json to_json_base() const override { return facts; }
  json facts;
};

template <typename Item>
void CopyWithRoom(const std::vector<Item>& source, std::vector<Item>& target) {
  target.reserve(source.size() + kSpareCapacity);
  target = source;
}

class BridgeState : public State {
 public:
  explicit BridgeState(const BridgeGame& game)
      : State(game.shared_from_this()),
        bridge_(game),
        engine_(*game.engine()),
        position_(game.position_size, 0) {
    history_.reserve(kInitialCapacity);
    log_.reserve(2 * kInitialCapacity);
    News news;
    Checked(engine_.start(position_.data(), engine_.tables, &news));
    Remember(news);
  }

  BridgeState(const BridgeState& other)
      : State(other.game_),
        bridge_(other.bridge_),
        engine_(other.engine_),
        position_(other.position_) {
    CopyWithRoom(other.history_, history_);
    CopyWithRoom(other.log_, log_);
    move_number_ = other.move_number_;
  }

  std::unique_ptr<State> Clone() const override {
    LookAround(bridge_);
    return std::make_unique<BridgeState>(*this);
  }

  Player CurrentPlayer() const final { return position_[0]; }
  bool IsTerminal() const final { return CurrentPlayer() == kTerminalPlayerId; }
  bool IsChanceNode() const final { return CurrentPlayer() == kChancePlayerId; }

  std::vector<Action> LegalActions() const final {
    if (IsTerminal()) return {};
    Options options;
    const auto rule = IsChanceNode() ? engine_.chance_outcomes : engine_.legal_actions;
    Checked(rule(position_.data(), engine_.tables, &options));
    return {options.actions, options.actions + options.count};
  }

  std::vector<Action> LegalActions(Player player) const override {
    if (player == CurrentPlayer()) return LegalActions();
    if (player != kChancePlayerId) bridge_.CheckPlayer(player);
    return {};
  }

  ActionsAndProbs ChanceOutcomes() const override {
    if (!IsChanceNode()) SpielFatalError("Only a chance node has chance outcomes");
    Options options;
    Checked(engine_.chance_outcomes(position_.data(), engine_.tables, &options));
    ActionsAndProbs outcomes(options.count);
    for (int index = 0; index < options.count; ++index) {
      outcomes[index] = {options.actions[index], options.chances[index]};
    }
    return outcomes;
  }

  // The rules check nothing, so this does.
  void ApplyAction(Action action) final {
    LookAround(bridge_);
    const Player player = CurrentPlayer();
    const int64_t ids = bridge_.NamesFor(player, move_number_).size();
    if (IsTerminal() || action < 0 || action >= ids ||
        !Checked(engine_.is_legal(position_.data(), engine_.tables, action))) {
      Refuse(action);
    }
    News news;
    Checked(engine_.apply(position_.data(), engine_.tables, action, &news));
    Remember(news);
    history_.push_back({player, action});
    ++move_number_;
  }

  void ApplyActionWithLegalityCheck(Action action) override { ApplyAction(action); }

  // Moves save nothing for this. It replays those that it has not seen, and keeps their positions.
  void UndoAction(Player player, Action action) override {
    if (history_.empty()) SpielFatalError("There is no move to undo");
    const PlayerAction last = history_.back();
    if (last.player != player || last.action != action) {
      SpielFatalError("Only the last move can be undone: action " + to_string(last.action) +
                      " of player " + to_string(last.player));
    }
    if (!trail_) trail_ = std::make_unique<Trail>();
    auto& [positions, log_sizes] = *trail_;
    const size_t size = position_.size(), earlier = history_.size() - 1;
    positions.resize((earlier + 1) * size);
    for (size_t move = log_sizes.size(); move <= earlier; ++move) {
      int64_t* position = &positions[move * size];
      News news;
      if (move == 0) {
        Checked(engine_.start(position, engine_.tables, &news));
      } else {
        std::copy_n(position - size, size, position);
        Checked(engine_.apply(position, engine_.tables, history_[move - 1].action, &news));
      }
      log_sizes.push_back((move == 0 ? 0 : log_sizes.back()) + news.count);
    }
    log_sizes.resize(earlier + 1);
    std::copy_n(&positions[earlier * size], size, position_.begin());
    log_.resize(log_sizes.back());
    history_.pop_back();
    --move_number_;
  }

  std::vector<double> Returns() const override {
    std::vector<double> payoffs(num_players_);
    if (IsTerminal()) Checked(engine_.returns(position_.data(), engine_.tables, payoffs.data()));
    return payoffs;
  }

  std::string ActionToString(Player player, Action action) const override {
    return bridge_.ActionName(player, action, move_number_);
  }

  std::string InformationStateString(Player player) const override {
    bridge_.CheckPlayer(player);
    return Text(player, true);
  }

  std::string ObservationString(Player player) const override {
    bridge_.CheckPlayer(player);
    return Text(player, false);
  }

  void InformationStateTensor(Player player, absl::Span<float> tensor) const override {
    SPIEL_CHECK_EQ(tensor.size(), bridge_.InformationStateTensorSize());
    bridge_.CheckPlayer(player);
    WriteTensor(player, true, tensor);
  }

  void ObservationTensor(Player player, absl::Span<float> tensor) const override {
    SPIEL_CHECK_EQ(tensor.size(), bridge_.ObservationTensorSize());
    bridge_.CheckPlayer(player);
    WriteTensor(player, false, tensor);
  }

  std::unique_ptr<State> ResampleFromInfostate(int player,
                                               std::function<double()> sampler) const override {
    bridge_.CheckPlayer(player);
    if (bridge_.GetType().information == GameType::Information::kPerfectInformation) return Clone();
    if (IsChanceNode()) SpielFatalError("Cannot resample at a chance node");
    const double draw = sampler();
    if (!(draw >= 0 && draw <= 1)) SpielFatalError("The sampler must give numbers from 0 to 1");
    const int room = bridge_.MaxMoveNumber();
    const std::unique_ptr<Action[]> actions(new Action[room]);
    const int64_t length = Checked(host.resample(&engine_, log_.data(), log_.size(), player,
                                                 draw * 0x1p53, actions.get()));
    if (length > room) SpielFatalError("A resampled history is longer than any game");
    auto state = std::make_unique<BridgeState>(bridge_);
    for (int step = 0; step < length; ++step) state->ApplyAction(actions[step]);
    return state;
  }

  std::string ToString() const override { return Describe(false); }

  std::unique_ptr<StateStruct> ToStruct() const override {
    return std::make_unique<JsonState>(json::parse(Describe(true)));
  }

 private:
  friend class BridgeObserver;

  // The position and the length of the log after each of the first so many moves.
  struct Trail {
    std::vector<int64_t> positions, log_sizes;
  };

  void Remember(const News& news) {
    for (int index = 0; index < news.count; ++index) log_.push_back(news.entries[index]);
  }

  [[noreturn]] void Refuse(Action action) const {
    const std::string start = "Illegal action " + to_string(action);
    if (IsTerminal()) SpielFatalError(start + ": the game is over");
    std::string legal;
    for (Action option : LegalActions()) {
      legal += (legal.empty() ? "" : ", ") + to_string(option) + " (" +
               ActionToString(CurrentPlayer(), option) + ")";
    }
    SpielFatalError(start + "; the legal actions are " + legal);
  }

  std::string Text(Player player, bool perfect_recall) const {
    int32_t nearby[2 * kMaxNews];
    const size_t room = log_.size() + kMaxNews;
    const std::unique_ptr<int32_t[]> spill(room > std::size(nearby) ? new int32_t[room] : nullptr);
    int32_t* words = spill ? spill.get() : nearby;
    const int64_t count = Checked(host.write_words(
        &engine_, position_.data(), log_.data(), log_.size(), player, perfect_recall, words));
    std::string text = player == kOnlooker ? "public" : "p" + to_string(player);
    size_t end = text.size(), size = end;
    for (int index = 0; index < count; ++index) {
      const size_t word = words[index];
      if (word >= bridge_.words.size() || bridge_.words[word].empty()) [[unlikely]] {
        SpielFatalError("The game uses word " + to_string(word) + ", and gives it no text");
      }
      size += 1 + bridge_.words[word].size();
    }
    text.resize(size, ' ');
    for (int index = 0; index < count; ++index) {
      const std::string& word = bridge_.words[words[index]];
      end += 1 + word.copy(&text[end + 1], word.size());
    }
    return text;
  }

  void WriteTensor(Player player, bool perfect_recall, absl::Span<float> tensor) const {
    LookAround(bridge_, 1 + tensor.size() / kEntriesAStep);
    std::fill(tensor.begin(), tensor.end(), 0.0f);
    if (!Checked(host.write_tensor(&engine_, position_.data(), log_.data(), log_.size(), player,
                                   perfect_recall, tensor.data(), tensor.size()))) {
      SpielFatalError("The game's tensor does not fit its pieces, max_words or max_recent_words");
    }
  }

  std::string Describe(bool as_json) const {
    std::vector<int64_t> moves;
    for (const auto& [player, action] : history_) moves.insert(moves.end(), {player, action});
    std::string answer;
    RequireAnswer(host.describe(bridge_.handle, position_.data(), moves.data(), history_.size(),
                                as_json, &answer),
                  answer);
    return answer;
  }

  const BridgeGame& bridge_;
  const Engine& engine_;
  absl::InlinedVector<int64_t, kInlinePosition> position_;
  std::vector<int32_t> log_;
  std::unique_ptr<Trail> trail_;
};

class BridgeObserver : public Observer {
 public:
  BridgeObserver(Layout layout, bool perfect_recall, bool is_public)
      : Observer(/*has_string=*/true, /*has_tensor=*/true),
        layout_(std::move(layout)),
        perfect_recall_(perfect_recall),
        is_public_(is_public) {}

  void WriteTensor(const State& state, int player, Allocator* allocator) const override {
    const std::vector<float> tensor = is_public_        ? PublicTensor(Ours(state))
                                      : perfect_recall_ ? state.InformationStateTensor(player)
                                                        : state.ObservationTensor(player);
    size_t offset = 0;
    for (const auto& [name, shape] : layout_.pieces) {
      absl::Span<float> piece = allocator->Get(name, {shape.begin(), shape.end()}).data();
      if (offset + piece.size() > tensor.size()) break;
      std::copy_n(tensor.begin() + offset, piece.size(), piece.begin());
      offset += piece.size();
    }
    if (offset != tensor.size()) SpielFatalError("This observer belongs to another game");
  }

  std::string StringFrom(const State& state, int player) const override {
    if (is_public_) return Ours(state).Text(kOnlooker, perfect_recall_);
    return perfect_recall_ ? state.InformationStateString(player) : state.ObservationString(player);
  }

 private:
  static const BridgeState& Ours(const State& state) {
    const auto* ours = dynamic_cast<const BridgeState*>(&state);
    if (!ours) SpielFatalError("This observer belongs to another game");
    return *ours;
  }

  std::vector<float> PublicTensor(const BridgeState& state) const {
    std::vector<float> tensor(perfect_recall_ ? state.bridge_.InformationStateTensorSize()
                                              : state.bridge_.ObservationTensorSize());
    state.WriteTensor(kOnlooker, perfect_recall_, absl::MakeSpan(tensor));
    return tensor;
  }

  const Layout layout_;
  const bool perfect_recall_, is_public_;
};

// The words of a player's view that the public one lacks.
class PrivateObserver : public Observer {
 public:
  explicit PrivateObserver(bool perfect_recall)
      : Observer(/*has_string=*/true, /*has_tensor=*/false),
        own_({}, perfect_recall, /*is_public=*/false),
        public_({}, perfect_recall, /*is_public=*/true) {}

  void WriteTensor(const State&, int, Allocator*) const override {
    SpielFatalError("Private information alone has no tensor");
  }

  std::string StringFrom(const State& state, int player) const override {
    std::istringstream seen(public_.StringFrom(state, player)), own(own_.StringFrom(state, player));
    std::multiset<std::string> known;
    std::string word, text;
    while (seen >> word) known.insert(word);
    while (own >> word) {
      if (known.extract(word).empty()) text += (text.empty() ? "" : " ") + word;
    }
    return text;
  }

 private:
  const BridgeObserver own_, public_;
};

std::unique_ptr<State> BridgeGame::NewInitialState() const {
  return std::make_unique<BridgeState>(*this);
}

std::shared_ptr<Observer> BridgeGame::MakeObserver(absl::optional<IIGObservationType> type,
                                                   const GameParameters& parameters) const {
  const bool is_single = parameters == GameParameters{{"name", GameParameter("single_tensor")}};
  if (!parameters.empty() && !is_single) {
    SpielFatalError("This game's observers take no parameters but name=single_tensor");
  }
  const IIGObservationType wanted = type.value_or(kDefaultObsType);
  const bool has_secrets = GetType().information != GameType::Information::kPerfectInformation;
  if (has_secrets && wanted.private_info == PrivateInfoType::kAllPlayers) return nullptr;
  const bool is_public = wanted.private_info == PrivateInfoType::kNone;
  if (!wanted.public_info) {
    if (is_public || !has_secrets) return nullptr;
    return std::make_shared<PrivateObserver>(wanted.perfect_recall);
  }
  Layout layout = wanted.perfect_recall ? information_state : observation;
  if (is_single) {
    layout.pieces = {{wanted.perfect_recall ? "info_state" : "observation", layout.shape}};
  }
  return std::make_shared<BridgeObserver>(layout, wanted.perfect_recall, is_public);
}

// The description waits here, not in a parameter, so that no game string can supply addresses.
thread_local std::string next_game;

std::shared_ptr<const Game> TakeNextGame(const GameParameters&) {
  if (next_game.empty()) SpielFatalError("This name is private to skull_spiel");
  return std::make_shared<BridgeGame>(json::parse(std::exchange(next_game, "")));
}

}  // namespace
}  // namespace open_spiel

extern "C" {

// What native.py compares with its own layouts.
extern const int64_t skull_spiel_layout[] = {sizeof(open_spiel::Options), sizeof(open_spiel::News),
                                             sizeof(open_spiel::Engine), sizeof(open_spiel::Host),
                                             open_spiel::kOnlooker};

// Registers the one private name through which Python fetches games.
void skull_spiel_connect(const void* host, const char* game_type) {
  using namespace open_spiel;
  open_spiel::host = *static_cast<const Host*>(host);
  GameType type = GameTypeFromString(game_type);
  type.is_concrete = type.default_loadable = false;
  GameRegisterer::RegisterGame(type, TakeNextGame);
}

void skull_spiel_prepare(const char* description) { open_spiel::next_game = description; }

void skull_spiel_reply(std::string* answer, const char* text) { *answer = text; }

}
