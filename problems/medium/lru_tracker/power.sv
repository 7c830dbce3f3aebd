// One bit for each pair of ways says that the lower is the more recent, so an access only sets and
// clears bits. The sets share that logic, and only the accessed one is clocked.
module lru_tracker (
  input  logic       clk,
  input  logic       rst,
  input  logic       access,
  input  logic       demote,
  input  logic [1:0] index,
  input  logic [1:0] way,
  output logic [1:0] victim
);
  // From bit 0, the pairs are 0-1, 0-2, 0-3, 1-2, 1-3 and 2-3.
  logic [23:0] sets_q;
  logic [5:0]  pairs, pairs_d, touched, value;
  logic [3:0]  chosen;
  logic [1:0]  used;
  // A register with _n in its name is stored inverted, to suit the gates around it.
  logic [23:0] sets_n_q;
  assign sets_q = ~sets_n_q;
  // A reset chooses no set, so the pairs read as 0, and writes 0 too.
  assign chosen = 4'(access && !rst) << index;
  assign used = way & {2{access}};
  assign touched = {used[1], used[0], ^used, ~^used, !used[0], !used[1]};
  assign value = {6{!rst && access}} & ({used[0], {4{used[1]}}, used[0]} ~^ {6{demote}});

  always @* begin
    pairs = '0;
    for (int i = 0; i < 4; i++) pairs |= sets_q[6*i+:6] & {6{chosen[i]}};
  end
  assign pairs_d = (~touched | value) & (touched | pairs);

  assign victim[1] = pairs[1] && pairs[3] || pairs[2] && pairs[4];
  assign victim[0] = victim[1] ? pairs[5] : pairs[0];

  for (genvar i = 0; i < 4; i++) begin : g_set
    // An enable that settles while the clock is high can gate it with an OR, and no latch.
    logic set_clk;
    assign set_clk = clk || !(rst || chosen[i]);
    always_ff @(posedge set_clk) sets_n_q[6*i+:6] <= ~pairs_d;
  end
endmodule
