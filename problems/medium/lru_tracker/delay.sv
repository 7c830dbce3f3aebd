// One bit for each pair of ways says that the lower is the more recent, so an update only sets and
// clears bits. Each set has its own update and victim logic, and the index chooses among victims.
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
  localparam logic [5:0] FLIP = 6'b100111;  // the bits that are stored inverted
  logic [23:0] sets_q;
  logic [7:0]  victims;
  logic [5:0]  lower, upper, raise, keep;
  logic [3:0]  hot;
  assign hot = 4'd1 << way;
  assign lower = {hot[2], {2{hot[1]}}, {3{hot[0]}}};
  assign upper = {hot[3], hot[3:2], hot[3:1]};
  assign raise = upper & {6{demote && !rst}} | lower & {6{!demote && !rst}};
  assign keep = ~(lower | upper | {6{rst}});
  assign victim = (victims[0+:2] | victims[2+:2]) | (victims[4+:2] | victims[6+:2]);

  for (genvar i = 0; i < 4; i++) begin : g_set
    logic [5:0] pairs;
    logic       chosen;
    assign pairs = sets_q[6*i+:6] ^ FLIP;
    assign chosen = index == 2'(i);
    logic set_en, set_clk;
    always_latch if (!clk) set_en = rst || access && chosen;
    assign set_clk = clk & set_en;
    always_ff @(posedge set_clk) sets_q[6*i+:6] <= (pairs & keep | raise) ^ FLIP;

    assign victims[2*i+1] = chosen && (pairs[1] && pairs[3] || pairs[2] && pairs[4]);
    assign victims[2*i] = chosen && ((pairs[0] || pairs[2] && pairs[5]) &&
        (pairs[4] ? pairs[5] : !pairs[3]));
  end
endmodule
