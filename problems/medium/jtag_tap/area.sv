// One gated chain is all four shift registers, with `tdo` taken from four places. The DR and IR
// columns share their states, and `user` and the decoded instruction are latches.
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
  logic t_q, x_q, y_q, ir_q, idcode_l, user_l, scanning, outside, update, resetting;
  // A register with _n in its name is stored inverted, to suit the gates around it.
  logic y_n_q;
  assign y_q = ~y_n_q;
  assign scanning = !t_q && y_q;
  assign outside = !x_q && !y_q;
  assign update = t_q && !x_q && y_q;
  assign resetting = ir_q && outside && !t_q;
  assign tdo_enable = scanning && x_q;

  always_ff @(posedge clk) begin
    t_q   <= !rst && tms && !(ir_q && outside);
    x_q   <= !rst && (scanning || x_q && !(t_q && tms));
    y_n_q <= ~(!rst && (scanning || t_q && (tms ? x_q : !y_q)));
    ir_q  <= rst || outside && t_q && tms || ir_q && (x_q || t_q != y_q || outside && tms);
  end

  // The odd bits of the lower half are stored inverted, so that each needs only a NAND or a NOR.
  localparam logic [7:0] ODD = 8'haa;
  logic [7:0] high_q, low_q;
  logic       shift, load_user, load_other;
  assign shift = x_q && !rst;
  assign load_user = !x_q && !rst && !ir_q && user_l;
  assign load_other = !x_q && !rst && !load_user;
  assign tdo = ir_q ? high_q[5] : user_l ? high_q[0] : idcode_l ? low_q[0] : high_q[7];

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic chain_clk;
  assign chain_clk = clk || !(scanning || rst);

  // A reset clears the upper half, and `user` then copies it.
  always_ff @(posedge chain_clk) begin
    high_q <= {tdi, high_q[7:1]} & {8{shift}} | sample & {8{load_user}} |
        {1'b0, !ir_q, ir_q, 5'b01011} & {8{load_other}};
    low_q <= (x_q ? {high_q[0], low_q[7:1] ^ ODD[7:1]} : 8'ha7) ^ ODD;
  end

  logic update_en, update_clk;
  always_latch if (!clk) update_en = rst || update && !ir_q && user_l;
  assign update_clk = clk & update_en;
  always_latch if (update_clk) user <= high_q;

  logic decode_open;
  assign decode_open = !clk && (resetting || ir_q && update);
  always_latch
    if (decode_open) begin
      user_l   <= t_q && high_q[7:5] == 3'b010;
      idcode_l <= !t_q || high_q[7:5] == 3'b001;
    end
endmodule
