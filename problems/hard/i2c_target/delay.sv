// Registers the bus events, keeps all state one-hot, and decides at each rise what the next fall
// will do. Clock gates replace the hold multiplexers. That costs many more flops.
module i2c_target (
  input  logic        clk,
  input  logic        rst,
  input  logic        scl,
  input  logic        sda,
  output logic        sda_low,
  output logic [31:0] registers
);
  logic scl_q, sda_q, mark_q, armed_q, step_q, eighth_q, ninth_q, counts_q, rise_q, mark, step;

  // Bit n of `count_q` is set after n falls, not counting the one after START, with 9 as 0.
  logic [8:0] count_q;
  logic [7:0] shift_q, place;
  logic [3:0] pointer_q, store_q;
  logic       address_q, point_q, write_q, read_q, ours_q, small_q, ack_q, send_q, moves_q;

  // A reset acts as a STOP. `armed_q` says that the last event was a rise.
  assign mark = rst || scl && scl_q && sda != sda_q;
  assign step = !rst && !scl && armed_q;

  always_ff @(posedge clk) begin
    scl_q    <= rst || scl;
    sda_q    <= rst || sda;
    rise_q   <= scl && !scl_q;
    mark_q   <= mark;
    armed_q  <= !rst && scl && (!scl_q || armed_q && sda == sda_q);
    step_q   <= step;
    counts_q <= step || mark;
    eighth_q <= step && count_q[7];
    ninth_q  <= step && count_q[8];
    store_q  <= {4{step && count_q[7] && write_q}} & pointer_q;
  end

  logic count_en_l, count_clk;
  always_latch if (!clk) count_en_l = counts_q;
  assign count_clk = clk & count_en_l;
  always_ff @(posedge count_clk) count_q <= scl_q ? 9'd1 : {count_q[7:0], count_q[8]};

  // The comparisons are made a bit early, at the seventh rise.
  logic rise_en_l, rise_clk;
  always_latch if (!clk) rise_en_l = rise_q;
  assign rise_clk = clk & rise_en_l;
  always_ff @(posedge rise_clk) begin
    shift_q <= {shift_q[6:0], sda_q};
    ours_q  <= {shift_q[5:0], sda_q} == 7'h4b;
    small_q <= shift_q[5:0] == '0;
    ack_q   <= count_q[7] && (write_q || address_q && ours_q || point_q && small_q);
    moves_q <= write_q || read_q || point_q && small_q;
    send_q  <= count_q[8] ? address_q && shift_q[0] || read_q && !sda_q : read_q && !count_q[7];
  end

  assign place = {count_q[8], count_q[0], count_q[1], count_q[2], count_q[3], count_q[4],
                  count_q[5], count_q[6]};

  logic [3:0] bits_q;

  always_ff @(posedge clk) begin
    address_q <= mark_q ? !sda_q : address_q && !ninth_q && (ack_q || !eighth_q);
    point_q   <= !mark_q && (ninth_q ? address_q && !send_q : point_q && (ack_q || !eighth_q));
    write_q   <= !mark_q && (write_q || ninth_q && point_q);
    read_q    <= !mark_q && (ninth_q ? send_q : read_q);

    if (rst || mark_q) sda_low <= 1'b0;
    else if (step_q) sda_low <= ack_q || send_q && bits_q == '0;
  end

  logic pointer_en_l, pointer_clk;
  always_latch if (!clk) pointer_en_l = eighth_q && moves_q;
  assign pointer_clk = clk & pointer_en_l;
  always_ff @(posedge pointer_clk)
    pointer_q <= point_q ? 4'd1 << shift_q[1:0] : {pointer_q[2:0], pointer_q[3]};

  for (genvar i = 0; i < 4; i++) begin : g_register
    logic [7:0] value_q;

    logic store_en_l, store_clk;
    always_latch if (!clk) store_en_l = store_q[i] || rst;
    assign store_clk = clk & store_en_l;
    always_ff @(posedge store_clk) value_q <= rst ? 8'd0 : shift_q;
    always_ff @(posedge clk) bits_q[i] <= |(value_q & place) && pointer_q[i];
    assign registers[8*i+:8] = value_q;
  end
endmodule
