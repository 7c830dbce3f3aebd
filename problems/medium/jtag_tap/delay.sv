// One-hot states, shared by the two columns, and a flop for each clock gate's enable. The shift
// registers are separate, and what can be decoded a cycle ahead is. It takes many more flops.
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
  logic [15:0] idcode_q;
  logic [7:0]  user_q;
  logic [3:0]  source_q;
  logic [2:0]  instruction_q;
  logic        reset_q, idle_q, select_dr_q, select_ir_q, capture_q, exit1_q, pause_q, exit2_q;
  logic        shift_q, scanning_q, ir_q, to_user_q, to_ir_q, loading_q, bypass_q, holding_q;
  logic        is_idcode_q, is_user_q, sees_idcode_q, sees_user_q, low, high, leaving;
  // A register with _n in its name is stored inverted, to suit the gates around it.
  logic select_ir_n_q;
  assign select_ir_q = ~select_ir_n_q;
  logic capture_n_q;
  assign capture_q = ~capture_n_q;
  logic exit1_n_q;
  assign exit1_q = ~exit1_n_q;
  logic shift_n_q;
  assign shift_q = ~shift_n_q;
  assign low = !tms && !rst;
  assign high = tms && !rst;
  assign leaving = exit1_q || exit2_q;
  assign tdo_enable = shift_q;
  assign tdo = |(source_q & {instruction_q[0], idcode_q[0], user_q[0], bypass_q});

  // Update leads where Idle does, so idle_q stands for both.
  always_ff @(posedge clk) begin
    reset_q       <= rst || tms && (reset_q || select_ir_q);
    idle_q        <= low && (reset_q || idle_q) || high && leaving;
    select_dr_q   <= high && idle_q;
    select_ir_n_q <= ~(high && select_dr_q);
    scanning_q    <= low && (select_dr_q || select_ir_q || scanning_q || exit2_q);
    shift_n_q     <= ~(low && (scanning_q || exit2_q));
    exit1_n_q     <= ~(high && scanning_q);
    pause_q       <= low && (exit1_q || pause_q);
    exit2_q       <= high && pause_q;
    to_user_q     <= high && leaving && source_q[1];
    to_ir_q       <= high && leaving && ir_q;

    capture_n_q   <= ~(select_dr_q || select_ir_q);
    holding_q     <= !select_dr_q;
    loading_q     <= select_dr_q;
    ir_q          <= select_ir_q || ir_q && !select_dr_q;
    sees_idcode_q <= instruction_q == 3'b001;
    sees_user_q   <= instruction_q == 3'b010;
    is_idcode_q   <= reset_q || (to_ir_q ? sees_idcode_q : is_idcode_q);
    is_user_q     <= !reset_q && (to_ir_q ? sees_user_q : is_user_q);
    source_q      <= ir_q ? 4'b1000 : {1'b0, is_idcode_q, is_user_q, !is_idcode_q && !is_user_q};
  end

  logic scan_en, scan_clk;
  always_latch if (!clk) scan_en = scanning_q;
  assign scan_clk = clk & scan_en;

  // The odd bits of idcode_q are stored inverted, so that each needs only a NAND or a NOR.
  localparam logic [15:0] ODD = 16'haaaa;
  localparam logic [15:0] ID = 16'h4ba7 ^ ODD;
  logic [15:0] moved;
  assign moved = {tdi, idcode_q[15:1] ^ ODD[15:1]} ^ ODD;
  always_ff @(posedge scan_clk) begin
    instruction_q <= capture_q ? 3'b001 : {tdi, instruction_q[2:1]};
    user_q        <= sample & {8{loading_q}} | {tdi, user_q[7:1]} & {8{shift_q}};
    idcode_q      <= ID & (moved | {16{!holding_q}}) | ~ID & moved & {16{!capture_q}};
    bypass_q      <= !capture_q && tdi;
  end

  logic update_en, update_clk;
  always_latch if (!clk) update_en = to_user_q || rst;
  assign update_clk = clk & update_en;
  always_ff @(posedge update_clk)
    if (rst) user <= 8'd0;
    else user <= user_q;
endmodule
