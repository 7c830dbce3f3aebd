// One chain is all four shift registers, cut into pieces of which only those in use are clocked.
// The state's clock stops in states that loop, too. The clock gates have half a cycle.
module jtag_tap (
  input  logic       clk,
  input  logic       rst,
  input  logic       tms,
  input  logic       tdi,
  input  logic [7:0] sample,
  output logic       tdo,
  output logic       tdo_enable,
  output logic [7:0] user
);
  // A state is {the last tms, x, y}, and Reset is the IR column's Idle:
  //   0 Idle, 1 Capture, 2 Pause, 3 Shift, 4 Select, 5 Update, 6 Exit2, 7 Exit1
  logic t_q, x_q, y_q, scanning, outside, update;
  // A register with _n in its name is stored inverted, to suit the gates around it.
  logic x_n_q;
  assign x_q = ~x_n_q;
  assign scanning = !t_q && y_q;
  assign outside = !x_q && !y_q;
  assign update = t_q && !x_q && y_q;
  assign tdo_enable = scanning && x_q;

  // The IR column always ends with a new instruction, so it can take the old one's place.
  localparam logic [1:0] BYPASS = 2'b00, IDCODE = 2'b01, USER = 2'b10, IR = 2'b11;
  logic [1:0] mode_q;
  logic       in_ir, in_user;
  assign in_ir = mode_q == IR;
  assign in_user = mode_q == USER;

  // The enables change only while the clock is high, so they need no latches.
  logic state_clk, mode_clk, update_clk, top_clk, ir_clk, user_clk, idcode_clk;
  assign state_clk = !clk && (rst || tms || t_q || !x_q && (y_q || in_ir));
  assign mode_clk = state_clk && (rst || !x_q && (in_ir && t_q == y_q || t_q && !y_q && tms));
  assign update_clk = state_clk && (rst || update && in_user);
  assign top_clk = !clk && scanning;
  assign ir_clk = top_clk && mode_q != BYPASS;
  assign user_clk = ir_clk && !in_ir;
  assign idcode_clk = user_clk && mode_q[0];

  always_ff @(negedge state_clk) begin
    t_q   <= !rst && tms && !(in_ir && outside);
    x_n_q <= ~(!rst && (scanning || x_q && !(t_q && tms)));
    y_q   <= !rst && (scanning || t_q && (tms ? x_q : !y_q));
  end

  logic [15:0] chain_q, chain_d, captured;
  assign captured = {in_user ? sample : {1'b0, !mode_q[1], mode_q[1], 5'b01011}, 8'ha7};
  assign chain_d = x_q ? {tdi, chain_q[15:1]} : captured;
  assign tdo = in_ir ? chain_q[13] : mode_q[1] ? chain_q[8] : mode_q[0] ? chain_q[0] : chain_q[15];

  always_ff @(negedge top_clk) chain_q[15] <= chain_d[15];
  always_ff @(negedge ir_clk) chain_q[14:13] <= chain_d[14:13];
  always_ff @(negedge user_clk) chain_q[12:8] <= chain_d[12:8];
  always_ff @(negedge idcode_clk) chain_q[7:0] <= chain_d[7:0];

  always_ff @(negedge mode_clk)
    if (rst || !y_q && tms) mode_q <= IR;
    else if (!y_q || chain_q[15:13] == 3'b001) mode_q <= IDCODE;
    else mode_q <= chain_q[15:13] == 3'b010 ? USER : BYPASS;
  always_ff @(negedge update_clk) user <= chain_q[15:8] & {8{!rst && update}};
endmodule
