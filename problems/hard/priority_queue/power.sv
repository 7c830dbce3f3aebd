// Items never move, and a matrix records their ranks, each bit clocked only with its two slots. One
// rank of latches takes a pushed item, and each slot is a second. The comparisons get half a cycle.
module priority_queue (
  input  logic       clk,
  input  logic       rst,
  input  logic       push,
  input  logic [5:0] key,
  input  logic [7:0] data,
  input  logic       pop,
  output logic       out_valid,
  output logic [5:0] out_key,
  output logic [7:0] out_data,
  output logic       dropped
);
  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic push_clk, rank_clk;
  assign push_clk = clk || !push;
  assign rank_clk = clk || !(rst || push || pop);

  logic [13:0] new_l;
  always_latch if (!push_clk) new_l = {key, data};

  // Bit 5 i + j says that slot i ranks before slot j. Empty slots rank last.
  logic [69:0] items;
  logic [24:0] precedes;
  logic [4:0]  valid_q, first, last, target, ahead, write, above, below;

  assign out_valid = pop && valid_q != '0;
  assign dropped   = push && !pop && &valid_q;

  // The other slots rank `above` or `below` the target's new item. A reset targets them all.
  assign target = (pop ? first : last) | {5{rst}};
  assign above  = ~ahead & ~target;
  assign below  = ahead & ~target;
  assign write  = target & (ahead | {5{push && pop}});

  always @* begin
    {out_key, out_data} = '1;
    for (int i = 0; i < 5; i++) {out_key, out_data} &= {14{!first[i]}} | items[14*i+:14];
  end

  for (genvar i = 0; i < 5; i++) begin : g_slot
    logic [13:0] item_l;
    logic        less, write_l, slot_open;

    always @* begin
      less = 1'b0;
      for (int b = 8; b < 14; b++) less = !new_l[b] && item_l[b]
          || (!new_l[b] || item_l[b]) && less;
    end

    assign ahead[i]      = push && (!valid_q[i] || less);
    assign first[i]      = &(precedes[5*i+:5] | 5'd1 << i);
    assign last[i]       = precedes[5*i+:5] == '0;
    assign precedes[6*i] = 1'b0;

    always_latch if (!push_clk) write_l = write[i];
    assign slot_open = push_clk & write_l;
    always_latch if (slot_open) item_l = new_l;
    assign items[14*i+:14] = item_l;

    for (genvar j = 0; j < i; j++) begin : g_pair
      logic order_q, order_clk;

      assign precedes[5*i+j] = order_q;
      assign precedes[5*j+i] = !order_q;

      assign order_clk = rank_clk || !(target[i] || target[j]);
      always_ff @(posedge order_clk) order_q <= above[i] || below[j];
    end

    logic valid_clk;
    assign valid_clk = rank_clk || !target[i];
    always_ff @(posedge valid_clk) valid_q[i] <= !rst && push;
  end
endmodule
